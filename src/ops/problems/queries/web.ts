// A web scenario's items hold only the number of the step that failed, and an error that can quote
// its secrets. This names the step and masks the error, as they were when the problem began.
import { uniqueBy } from "../../../core/collections.ts";
import { MASK } from "../../../domain/masking/secrets.ts";
import type { Moment } from "../../../domain/series.ts";
import { WEB } from "../../../domain/watch/item-types.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Reading, storedReading } from "../../../zabbix/items.ts";
import { showErrors } from "../../../zabbix/shown.ts";
import {
  FAILED_STEP,
  isOfScenario,
  LAST_ERROR,
  type Scenario,
  stepNames,
} from "../../../zabbix/watch/web.ts";

/** A run stores its error just after the step's number, which is what fires the trigger. */
const SECONDS_TO_STORE_A_RUN = 1;

type Item = Record<"itemid" | "hostid" | "key_" | "type" | "value_type", string>;
type ItemReadings = { item: Item; fired?: Reading; last?: Reading };

export interface WebStep {
  scenario: string;
  step_number: number;
  /** Null if the scenario no longer has that step. */
  step: string | null;
  error: string | null;
}

interface WebFailures {
  failures: WebStep[];
  /** Gives an item's value in words if it is a step's number, and masked if it is an error. */
  reword<Value extends { value: string; raw_value: string }>(
    item: Item,
    shown: Value | null,
  ): Value | null;
}

/** The scenarios behind some items, each with the step and the error that it had at `moment`. */
async function readScenarios({ zabbix }: Context, items: Item[], moment: Moment) {
  const hostids = uniqueBy(items, "hostid").map(({ hostid }) => hostid);
  const [all, outcomes] = await Promise.all([
    zabbix.list<Scenario>("httptest", {
      output: ["httptestid", "hostid", "name"],
      selectSteps: ["no", "name"],
      hostids,
    }),
    zabbix.get("item", {
      output: ["itemid", "hostid", "key_", "type", "value_type"],
      hostids,
      webitems: true,
      filter: { type: WEB },
    }),
  ]);
  const until = { clock: String(Number(moment.clock) + SECONDS_TO_STORE_A_RUN), ns: "0" };
  const used = all.filter((scenario) => items.some((item) => isOfScenario(item, scenario)));
  return Promise.all(
    used.map(async (scenario) => {
      const recorded = async (family: string): Promise<string | undefined> => {
        const item = outcomes.find(
          (one) => isOfScenario(one, scenario) && one.key_.startsWith(family),
        );
        return item && (await storedReading(zabbix, item, until))?.value;
      };
      const [step, error] = await Promise.all([recorded(FAILED_STEP), recorded(LAST_ERROR)]);
      return { ...scenario, failedStep: Number(step ?? 0), error };
    }),
  );
}

/** Reads nothing unless one of the items is a web scenario's. */
export async function readWebFailures(
  context: Context,
  readings: ItemReadings[],
  moment: Moment,
): Promise<WebFailures> {
  const items = readings.map(({ item }) => item).filter(({ type }) => type === WEB);
  if (items.length === 0) return { failures: [], reword: (_, shown) => shown };
  const scenarios = await readScenarios(context, items, moment);
  const quoted = scenarios.flatMap((scenario) => {
    const values = readings
      .filter(({ item }) => isOfScenario(item, scenario) && item.key_.startsWith(LAST_ERROR))
      .flatMap(({ fired, last }) => [fired?.value, last?.value]);
    const errors = [scenario.error, ...values].filter((error) => error !== undefined);
    return errors.map((error) => ({ httptestid: scenario.httptestid, error, raw: error }));
  });
  const masked = new Map<string | undefined, string>();
  for (const { raw, error } of await showErrors(context, "httptest", quoted))
    masked.set(raw, error);

  return {
    failures: scenarios
      .filter(({ failedStep }) => failedStep > 0)
      .map((scenario) => ({
        scenario: scenario.name,
        step_number: scenario.failedStep,
        step: stepNames(scenario)[scenario.failedStep - 1] ?? null,
        error: masked.get(scenario.error) ?? null,
      })),
    reword(item, shown) {
      if (!shown || item.type !== WEB) return shown;
      if (item.key_.startsWith(LAST_ERROR)) {
        const error = masked.get(shown.raw_value) ?? MASK;
        return { ...shown, value: error, raw_value: error };
      }
      const scenario = scenarios.find((one) => isOfScenario(item, one));
      const isStep = scenario && item.key_.startsWith(FAILED_STEP);
      const step = isStep && stepNames(scenario)[Number(shown.raw_value) - 1];
      return step ? { ...shown, value: `${shown.value} (${step})` } : shown;
    },
  };
}
