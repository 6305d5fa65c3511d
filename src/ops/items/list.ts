import { unique } from "../../core/collections.ts";
import { choice, group, host, optional, paging, text } from "../../core/params.ts";
import type { Style } from "../../core/ui.ts";
import { DISCOVERED, ENABLED } from "../../domain/codes.ts";
import { isScheduled, itemTypeName } from "../../domain/watch/item-types.ts";
import { showItem } from "../../zabbix/items.ts";
import { defineRead } from "../define.ts";
import { itemPage, STATES, type State, stateOf } from "./list-query.ts";

const STATE_STYLES: Record<State, Style> = {
  enabled: "green",
  disabled: "dim",
  unsupported: "red",
};

export const itemsList = defineRead({
  name: "items.list",
  summary: "Hosts' items: how each is collected, and where it comes from",
  details: "The state enabled as a filter includes unsupported items.",
  input: {
    search: optional(text("Words of the name or key, or a pattern")),
    host: optional(host),
    group,
    state: optional(choice("Only those in this state", STATES)),
    ...paging,
  },
  positional: ["search"],
  examples: {
    "Of one host": { host: "web1" },
    "Switched off in a group": { group: "Databases", state: "disabled" },
  },
  async run(input, context) {
    const { items, page } = await itemPage(context, input);
    const data = items.map(({ host: owner, ...item }) => ({
      ...showItem(context, item),
      host: owner?.host ?? null,
      host_name: owner?.name === owner?.host ? undefined : owner?.name,
      host_disabled: (owner && owner.status !== ENABLED) || undefined,
      state: stateOf(item),
      type: itemTypeName(item.type),
      interval: isScheduled(item.type) ? item.delay : undefined,
      history: item.history,
      trends: item.trends,
      units: item.units || undefined,
      template: item.template,
      discovered: item.flags === DISCOVERED || undefined,
      error: item.error,
    }));
    return { data, page };
  },
  view(rows, ui) {
    const hostOf = (row: (typeof rows)[number]) => row.host_name ?? row.host;
    const [host, ...others] = unique(rows.map(hostOf));
    const isOneHost = others.length === 0;
    const errors = rows
      .filter(({ error }) => error)
      .map((row) => `${row.name}${isOneHost ? "" : ` on ${hostOf(row)}`}: ${row.error}`);
    const table = ui.table(rows, {
      Host: (row) => !isOneHost && hostOf(row),
      Item: (row) => row.name,
      Key: (row) => row.key,
      State: (row) => {
        const state = ui.paint(STATE_STYLES[row.state], row.state);
        return row.host_disabled ? `${state}, host off` : state;
      },
      Collected: (row) => [row.type, row.interval].filter(Boolean).join(", "),
      From: (row) => (row.discovered ? "discovery" : row.template),
    });
    return [
      isOneHost && host && ui.paint("bold", host),
      table || "No items match.",
      ui.section("Why unsupported", ui.bullets(errors)),
    ];
  },
});
