import { ENABLED } from "../../domain/codes.ts";
import { allRows, rowsById } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import type { Problem } from "../../zabbix/problems.ts";
import { walkLinks } from "../../zabbix/walk.ts";
import type { TriggerFacts } from "./model/incidents.ts";

const QUERY = {
  output: ["triggerid", "description", "templateid", "value", "status"],
  selectHosts: ["hostid", "name"],
  selectDependencies: ["triggerid"],
  selectTriggerDiscovery: ["parent_triggerid"],
} as const;

type Trigger = Row<typeof QUERY> & { triggerDiscovery?: { parent_triggerid?: string } };

/** The prototype of a discovered trigger, or else the trigger that it inherits from. */
const parentOf = ({ triggerDiscovery, templateid }: Trigger): string | undefined =>
  triggerDiscovery?.parent_triggerid ?? (templateid === "0" ? undefined : templateid);

/** A guess at the triggers of the open problems, which can be read at the same time as those. */
export const firingTriggers = (context: Context, scope: Scope): Promise<Trigger[]> =>
  allRows(context, "trigger", { ...scope, filter: { value: 1 } }, QUERY, "firing triggers");

/** The triggers of some problems, with all that the hidden ones depend on and all that any were made from. */
export async function triggerFacts(
  context: Context,
  { shown, dependent }: { shown: Problem[]; dependent: Problem[] },
  atHand: Trigger[],
): Promise<Map<string, TriggerFacts>> {
  const known = new Map(atHand.map((trigger) => [trigger.triggerid, trigger]));

  const follow = (
    problems: Problem[],
    next: (trigger: Trigger) => string[],
    objects: ("trigger" | "triggerprototype")[],
  ): Promise<string[]> =>
    walkLinks(
      problems.map(({ objectid }) => objectid),
      {
        key: "triggerid",
        known,
        read: async (ids) =>
          (
            await Promise.all(objects.map((object) => rowsById(context, object, ids, QUERY)))
          ).flat(),
        next,
      },
    );

  const dependsOn = ({ dependencies }: Trigger): string[] =>
    dependencies.map(({ triggerid }) => triggerid);
  await Promise.all([
    follow(dependent, dependsOn, ["trigger"]),
    follow(shown, (trigger) => [parentOf(trigger) ?? []].flat(), ["trigger", "triggerprototype"]),
  ]);

  // A template that the token may not read ends the chain, and its trigger's id still tells what is shared.
  function originOf(trigger: Trigger): string | undefined {
    const parent = parentOf(trigger);
    const above = parent === undefined ? undefined : known.get(parent);
    return (above && originOf(above)) ?? parent;
  }

  // In the web UI, a disabled trigger hides nothing, and passes no dependency on.
  const facts = (trigger: Trigger): TriggerFacts => ({
    name: trigger.description,
    hosts: trigger.hosts,
    firing: trigger.value === "1" && trigger.status === ENABLED,
    dependsOn: trigger.status === ENABLED ? dependsOn(trigger) : [],
    origin: originOf(trigger),
  });
  return new Map([...known].map(([triggerid, trigger]) => [triggerid, facts(trigger)]));
}
