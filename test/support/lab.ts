import { afterAll, beforeAll, describe } from "bun:test";
import {
  CHECKOUT,
  chooseDriver,
  LAB_VERSIONS,
  type Lab,
  type LabOptions,
  startLab,
} from "../../lab/index.ts";

const START_TIMEOUT_MS = 15 * 60_000;

/** test/run.ts gives each run a prefix of its own, so that it stops only the labs that it started. */
const PREFIX = process.env.ZABBIX_LAB_PREFIX ?? `${CHECKOUT}-test-`;

const noLab = chooseDriver() === undefined;

export interface EachLabOptions extends LabOptions {
  /** Runs on these only, of the versions under test. */
  versions?: string[];
}

/**
 * Declares the tests once for each Zabbix version, each time with a lab of its own. `name` is unique in the suite.
 * `lab.version` and `lab.atLeast` work at once; the rest of `lab` works inside hooks and tests.
 */
export function eachLab(
  name: string,
  { versions, ...options }: EachLabOptions,
  declare: (lab: Lab) => void,
): void {
  for (const version of LAB_VERSIONS.filter((candidate) => versions?.includes(candidate) ?? true)) {
    describe.skipIf(noLab)(`${name} on Zabbix ${version}`, () => {
      let started: Lab | undefined;
      beforeAll(async () => {
        started = await startLab({ name: PREFIX + name, version, ...options });
      }, START_TIMEOUT_MS);

      const early = { version, atLeast: (other: string) => Number(version) >= Number(other) };
      const lab = new Proxy(early as Lab, {
        get(_, property) {
          if (!started && !(property in early))
            throw new Error(`Use lab.${String(property)} inside a hook or a test.`);
          const value = Reflect.get(started ?? early, property);
          return typeof value === "function" ? value.bind(started) : value;
        },
      });
      declare(lab);

      // Declared last, so that the lab outlives the suite's own afterAll hooks.
      afterAll(async () => {
        if (process.env.KEEP_LABS !== "1") await started?.stop();
      }, START_TIMEOUT_MS);
    });
  }
}
