// `npm test`: builds, prepares the labs, runs `bun test` with any extra arguments, and ends with
// the totals. `--stand-in=7.4` runs the tests on 7.0 labs that pass for that version.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT, chooseDriver, NO_DRIVER, prepareLabs, stopAll } from "../lab/index.ts";

const ROOT = join(import.meta.dir, "..");
const TEST_TIMEOUT_MS = 180_000;

const STAND_IN_FLAG = "--stand-in=";
const STAND_INS = ["7.2", "7.4", "8.0"];

const testArguments = process.argv.slice(2).filter((word) => !word.startsWith(STAND_IN_FLAG));
const standIn = process.argv.find((word) => word.startsWith(STAND_IN_FLAG))?.split("=")[1];
if (standIn !== undefined && !STAND_INS.includes(standIn)) {
  console.error(`There is no stand-in for "${standIn}". Use ${STAND_INS.join(", ")}.`);
  process.exit(2);
}

const keepLabs = process.env.KEEP_LABS === "1";
const prefix = keepLabs ? `${CHECKOUT}-test-` : `${CHECKOUT}-run${process.pid}-`;

let child: Bun.Subprocess | undefined;
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    interrupted = true;
    child?.kill();
  });
}

async function bun(args: string[], env: Record<string, string> = {}): Promise<boolean> {
  if (interrupted) return false;
  const stdio = ["ignore", "inherit", "inherit"] as const;
  child = Bun.spawn([process.execPath, ...args], {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: [...stdio],
  });
  return (await child.exited) === 0;
}

/** Why no lab can start, if none can. */
async function labObstacle(): Promise<string | undefined> {
  try {
    if (!chooseDriver()) return NO_DRIVER;
    await prepareLabs(standIn ? ["7.0"] : undefined);
    return undefined;
  } catch (error) {
    return String(error);
  }
}

interface Totals {
  passed: number;
  failed: number;
  skipped: number;
}

function totalsOf(junit: string): Totals {
  const count = (name: string): number =>
    Number(junit.match(`<testsuites[^>]* ${name}="(\\d+)"`)?.[1] ?? 0);
  const failed = count("failures") + count("errors");
  const skipped = count("skipped");
  return { passed: count("tests") - failed - skipped, failed, skipped };
}

async function runTests(withLabs: boolean): Promise<Totals> {
  const scratch = mkdtempSync(join(tmpdir(), "zabbix-ai-tests-"));
  const report = join(scratch, "junit.xml");
  try {
    const flags = [
      "--parallel=4",
      // The slowest files start first. `npm test -- --update-timings` measures them again.
      "--timings=test/timings.json",
      `--timeout=${TEST_TIMEOUT_MS}`,
      "--reporter=junit",
      `--reporter-outfile=${report}`,
    ];
    const env = {
      ZABBIX_LAB_PREFIX: prefix,
      ...(standIn && { ZABBIX_LAB_STAND_IN: standIn, ZABBIX_LAB_VERSIONS: "7.0" }),
      ...(!withLabs && { ZABBIX_LAB_DRIVER: "none" }),
    };
    const succeeded = await bun(["test", ...flags, ...testArguments], env);
    const totals = totalsOf(existsSync(report) ? readFileSync(report, "utf8") : "");
    // A crash, or an error outside any test, fails the run without a trace in the report.
    return succeeded ? totals : { ...totals, failed: Math.max(totals.failed, 1) };
  } finally {
    rmSync(scratch, { recursive: true });
    if (withLabs && !keepLabs) await stopAll(prefix);
  }
}

const [built, obstacle] = await Promise.all([bun(["build.ts"]), labObstacle()]);
const totals = await runTests(!obstacle);
if (!built) {
  console.error("\nTHE BUILD FAILED; its error is at the top.");
  totals.failed++;
}
if (obstacle) {
  const rule = "!".repeat(78);
  console.error(
    `\n${rule}\nSKIPPED EVERY TEST THAT NEEDS A REAL ZABBIX.\n${obstacle}\nSee docs/lab.md.\n${rule}`,
  );
  if (process.env.CI === "true") {
    console.error("With CI=true, that counts as a failure.");
    totals.failed++;
  }
}
console.log(
  `${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ""}`,
);
if (interrupted) process.exit(130);
process.exit(totals.failed > 0 ? 1 : 0);
