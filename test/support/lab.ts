import { afterAll, beforeAll, describe } from "bun:test";
import {
  CHECKOUT,
  chooseDriver,
  LAB_VERSIONS,
  type Lab,
  type LabOptions,
  startLab,
} from "../../lab/index.ts";
import type { NewerVersion } from "./newer-zabbix.ts";
import { type LabProxy, newerZabbix } from "./proxy.ts";

const START_TIMEOUT_MS = 15 * 60_000;

/**
 * test/run.ts gives each run a prefix of its own, so that it stops only the labs that it started.
 */
const PREFIX = process.env.ZABBIX_LAB_PREFIX ?? `${CHECKOUT}-test-`;

/** The newer release series that every 7.0 lab passes for, if any. */
const STAND_IN = process.env.ZABBIX_LAB_STAND_IN;

const noLab = chooseDriver() === undefined;

export interface EachLabOptions extends LabOptions {
  /** Runs on these only, of the versions under test. */
  versions?: string[];
  /** For tests of what is particular to the real version: no stand-in is put in front. */
  bare?: boolean;
}

/** A lab that has yet to start: it knows its version, and leaves the rest to `started`. */
function labToCome(version: string, started: () => Lab | undefined): Lab {
  const early = { version, atLeast: (other: string) => Number(version) >= Number(other) };
  return new Proxy(early as Lab, {
    get(_, property) {
      const lab = started();
      if (!lab && !(property in early)) {
        throw new Error(`Use lab.${String(property)} inside a hook or a test.`);
      }
      const value = Reflect.get(lab ?? early, property);
      return typeof value === "function" ? value.bind(lab) : value;
    },
  });
}

/**
 * Declares the tests once for each Zabbix version, each time with a lab of its own. `name` is
 * unique in the suite. `lab.version` and `lab.atLeast` work at once; the rest of `lab` works
 * inside hooks and tests.
 */
export function eachLab(
  name: string,
  { versions, bare, ...options }: EachLabOptions,
  declare: (lab: Lab) => void,
): void {
  for (const real of LAB_VERSIONS.filter((candidate) => versions?.includes(candidate) ?? true)) {
    const version = (real === "7.0" && !bare && STAND_IN) || real;
    describe.skipIf(noLab)(`${name} on Zabbix ${version}`, () => {
      let started: Lab | undefined;
      let standIn: LabProxy | undefined;
      beforeAll(async () => {
        const id = { name: PREFIX + name, version: real };
        started = await startLab({ ...id, keepsConnections: true, ...options });
        if (version === real) return;
        standIn = await newerZabbix(started, `${version}.0` as NewerVersion);
        started = started.behind({ url: standIn.url, version });
      }, START_TIMEOUT_MS);

      declare(labToCome(version, () => started));

      // Declared last, so that the lab outlives the suite's own afterAll hooks.
      afterAll(async () => {
        await standIn?.stop();
        if (process.env.KEEP_LABS !== "1") await started?.stop();
      }, START_TIMEOUT_MS);
    });
  }
}
