import { abridge, plural } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { DAY } from "../../domain/calendar.ts";
import { DISCOVERED } from "../../domain/codes.ts";
import { itemName } from "../../domain/item-names.ts";
import { parseDuration, zabbixSeconds } from "../../domain/time.ts";
import { isScheduled } from "../../domain/watch/item-types.ts";
import { draftCall } from "../../gate/preview/draft.ts";
import { foreseeObjects } from "../../gate/preview/objects.ts";
import { itemSearch } from "../../zabbix/items.ts";
import { defineWrite } from "../define.ts";
import { readTargets, targetParams } from "./targets.ts";

/** A macro or a custom interval, which is passed on for Zabbix to judge. */
const ZABBIX_SYNTAX = /[;{]/;

function delayOf(interval: string): string {
  if (ZABBIX_SYNTAX.test(interval)) return interval;
  const asTyped = zabbixSeconds(interval);
  const seconds = asTyped ?? parseDuration(interval);
  if (seconds < 1 || seconds > DAY)
    throw invalid(`an interval is from 1s to 1d, and not '${interval}'`, "write it as 30s or 5m");
  return asTyped === undefined ? `${seconds}s` : interval;
}

export const itemsUpdate = defineWrite({
  name: "items.update",
  summary: "Change how often a host's items are checked",
  scope: "configuration",
  input: { ...targetParams, interval: text("Such as 30s or 5m") },
  positional: ["host", "search"],
  examples: { "Less often": { host: "web1", search: "agent.ping", interval: "5m" } },
  async plan(input, context) {
    const delay = delayOf(input.interval);
    const { items, place } = await readTargets(context, input, (owners) =>
      foreseeObjects(context.zabbix, "item", "itemid", { ...owners, ...itemSearch(input.search) }),
    );
    const timed = items.filter(({ type, flags }) => isScheduled(type) && flags !== DISCOVERED);
    const others = items.filter((item) => !timed.includes(item)).map(itemName);
    const excuse = `Pushed, dependent or discovered, and so with no interval of their own: ${abridge(others)}`;
    if (timed.length === 0)
      throw invalid(excuse, "change the master item or the item prototype, if there is one");

    const params = timed.map(({ itemid }) => ({ itemid, delay }));
    const draft = await draftCall(context, { method: "item.update", params });
    const what = timed.length > 1 ? plural(timed.length, "item") : timed.map(itemName).join();
    return {
      ...draft,
      summary: `Check ${what} on ${place} every ${delay}`,
      notes: [...(draft.notes ?? []), others.length > 0 && `${excuse}.`],
    };
  },
});
