// Which web scenarios fail, and at which step. Zabbix records that only in their items' values.
// A web item's key holds the names of its scenario and step.
import { unique } from "../../core/collections.ts";
import { keyArguments } from "../../domain/item-names.ts";
import type { FailedScenario } from "../../domain/watch/facts.ts";
import { WEB } from "../../domain/watch/item-types.ts";
import type { Context } from "../context.ts";

export interface Scenario {
  httptestid: string;
  hostid: string;
  name: string;
  steps: Record<"no" | "name", string>[];
}

interface WebItem {
  hostid: string;
  key_: string;
}

/** How the keys of a scenario's own items begin. */
export const FAILED_STEP = "web.test.fail[";
export const LAST_ERROR = "web.test.error[";

export const isOfScenario = (
  item: WebItem,
  { hostid, name }: Pick<Scenario, "hostid" | "name">,
): boolean => item.hostid === hostid && keyArguments(item.key_)[0] === name;

/** In the order in which they run. */
export const stepNames = ({ steps }: Scenario): string[] =>
  steps.toSorted((a, b) => Number(a.no) - Number(b.no)).map(({ name }) => name);

export interface WebFailure extends FailedScenario {
  hosts: Record<"hostid" | "name", string>[];
  /** The steps after the one that fails. */
  skipped: string[];
}

/** The last value of one of each scenario's own items, by host id and scenario name. */
async function outcomes(
  { zabbix }: Context,
  family: string,
  hostids: string[],
): Promise<Map<string, string>> {
  const items = await zabbix.get("item", {
    output: ["hostid", "key_", "lastvalue"],
    hostids,
    webitems: true,
    filter: { type: WEB },
    search: { key_: family },
    startSearch: true,
  });
  return new Map(
    items.map(({ hostid, key_, lastvalue }) => [`${hostid} ${keyArguments(key_)[0]}`, lastvalue]),
  );
}

async function readFailures(context: Context, where: object): Promise<WebFailure[]> {
  const scenarios = await context.zabbix.list<Scenario & Pick<WebFailure, "hosts">>("httptest", {
    output: ["httptestid", "hostid", "name"],
    selectHosts: ["hostid", "name"],
    selectSteps: ["no", "name"],
    ...where,
    monitored: true,
  });
  if (scenarios.length === 0) return [];
  const hostids = unique(scenarios.map(({ hostid }) => hostid));
  const [stepNumbers, lastErrors] = await Promise.all([
    outcomes(context, FAILED_STEP, hostids),
    outcomes(context, LAST_ERROR, hostids),
  ]);
  return scenarios.flatMap((scenario) => {
    const { httptestid, hostid, hosts, name } = scenario;
    const stepNumber = Number(stepNumbers.get(`${hostid} ${name}`));
    if (!stepNumber) return [];
    const [step, ...skipped] = stepNames(scenario).slice(stepNumber - 1);
    const error = lastErrors.get(`${hostid} ${name}`);
    return { httptestid, hostid, hosts, name, stepNumber, step, skipped, error };
  });
}

/** The enabled scenarios whose last run failed, on the hosts or groups of `where`. */
export const failedScenarios = async (context: Context, where: object): Promise<WebFailure[]> =>
  (await context.optional("the web scenarios", readFailures(context, where))) ?? [];

/**
 * The failure that keeps values from a web item. The step that fails may still have had a reply.
 */
export function starvingFailure(
  item: WebItem,
  failures: WebFailure[],
  isOverdue: boolean,
): WebFailure | undefined {
  if (item.key_.startsWith(FAILED_STEP) || item.key_.startsWith(LAST_ERROR)) return undefined;
  const failure = failures.find((scenario) => isOfScenario(item, scenario));
  const [, step = ""] = keyArguments(item.key_);
  return isOverdue || failure?.skipped.includes(step) ? failure : undefined;
}
