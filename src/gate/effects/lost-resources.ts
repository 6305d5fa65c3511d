// What a discovery rule's new policy does to the items, hosts and triggers that are lost now.
import { plural } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { actsSooner, askedPolicy, type Policy } from "../../domain/lost-resources.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import {
  hostidsOf,
  isOnTemplate,
  type Lost,
  lostTriggersOf,
  type Rule,
  readRules,
  spreadOf,
} from "../../zabbix/discovery.ts";
import { once } from "../../zabbix/once.ts";
import { recordsOf } from "../methods.ts";
import { subjectIds } from "./reach.ts";

interface Losses {
  harm?: string;
  stoppedHostids: string[];
}

const lostBy = (rules: Rule[], lost: Lost[]): Lost[] => {
  const ids = new Set(rules.map(({ itemid }) => itemid));
  return lost.filter(({ ruleid }) => ids.has(ruleid));
};

async function deletionHarm(zabbix: Reader, rule: Rule, asked: Partial<Policy>) {
  const deletesSooner = (own: Rule): boolean => actsSooner("lifetime", own, { ...own, ...asked });
  const { onHosts, lostItems, lostHosts, discoversHosts } = await spreadOf(zabbix, rule);
  const hastened = onHosts.filter(deletesSooner);
  const counts = { host: lostBy(hastened, lostHosts), item: lostBy(hastened, lostItems) };
  const lost = Object.entries(counts)
    .filter(([, { length }]) => length > 0)
    .map(([kind, { length }]) => plural(length, `lost ${kind}`));
  if (lost.length > 0) return `it deletes ${lost.join(" and ")} sooner, with their history`;

  const reachesUnseen = isOnTemplate(rule) || discoversHosts;
  if (reachesUnseen && deletesSooner(rule) && !(await zabbix.seesEverything())) {
    return "it deletes lost resources sooner, also on hosts that this token may not read";
  }
  const { length } = await once(zabbix, ["lost triggers", hastened], () =>
    lostTriggersOf(zabbix, hastened),
  );
  if (length === 0) return undefined;
  return `it deletes ${plural(length, "lost trigger")} sooner, with their events`;
}

async function lossesOf(zabbix: Reader, rule: Rule, asked: Partial<Policy>): Promise<Losses> {
  const { onHosts, lostItems, lostHosts } = await spreadOf(zabbix, rule);
  const disabling = onHosts.filter((own) =>
    actsSooner("enabled_lifetime", own, { ...own, ...asked }),
  );
  const losingRuleids = new Set(lostItems.map(({ ruleid }) => ruleid));
  const withLostItems = hostidsOf(disabling.filter(({ itemid }) => losingRuleids.has(itemid)));
  const disabledHosts = lostBy(disabling, lostHosts).map(({ id }) => id);
  return {
    harm: await deletionHarm(zabbix, rule, asked),
    stoppedHostids: [...withLostItems, ...disabledHosts],
  };
}

export async function lostResourceEffects(zabbix: Reader, call: ApiCall): Promise<Losses> {
  const rows = recordsOf(call.params);
  const asked = new Map(rows.map((row) => [String(row.itemid), askedPolicy(row)]));
  if (asked.values().every((policy) => Object.keys(policy).length === 0)) {
    return { stoppedHostids: [] };
  }
  const rules = await readRules(zabbix, subjectIds(call));
  const losses = await Promise.all(
    rules.map((rule) => lossesOf(zabbix, rule, asked.get(rule.itemid) ?? {})),
  );
  return {
    harm: losses.find(({ harm }) => harm)?.harm,
    stoppedHostids: losses.flatMap(({ stoppedHostids }) => stoppedHostids),
  };
}
