// Runs the project's pinned Bun with the given arguments, first installing the dependencies if need be.
// Needs only Node 20 with npm, or only Bun.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modules = join(root, "node_modules");
const bun = join(modules, "bun/bin/bun.exe");
const manifest = readFileSync(join(root, "package.json"), "utf8");
const { dependencies, devDependencies } = JSON.parse(manifest);
const pinned = dependencies?.bun ?? devDependencies.bun;

const versionOf = (program) =>
  spawnSync(program, ["--version"], { encoding: "utf8" }).stdout?.trim();

/** A command that runs the pinned Bun before it is in node_modules. An older one may not read the lock file. */
function bootstrapBun() {
  const own = process.versions.bun ? process.execPath : "bun";
  if (versionOf(own) === pinned) return [own];
  if (process.versions.bun) return [own, "x", `bun@${pinned}`];
  return ["npm", "exec", "--yes", `--package=bun@${pinned}`, "--", "bun"];
}

function installIfStale() {
  const stamp = join(modules, ".installed-from");
  const wanted = createHash("sha256")
    .update(manifest)
    .update(readFileSync(join(root, "bun.lock")))
    .digest("hex");
  if (existsSync(bun) && existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error(`Installing the dependencies in bun.lock with Bun ${pinned}.`);
  const [program, ...args] = [...bootstrapBun(), "install", "--frozen-lockfile"];
  // Progress goes to stderr, since the command's stdout may be read by a shell.
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) {
    console.error(
      `The install failed${error ? `: ${error.message}` : ""}. Run \`${program} ${args.join(" ")}\` to retry.`,
    );
    process.exit(status ?? 1);
  }
  writeFileSync(stamp, wanted);
}

installIfStale();
const env = { ...process.env, PATH: [join(modules, ".bin"), process.env.PATH].join(delimiter) };
const child = spawn(bun, process.argv.slice(2), { cwd: root, env, stdio: "inherit" });
// The child decides when to exit, so that it can clean up first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
