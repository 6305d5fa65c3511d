import { choice, group, host, optional, paging, text } from "../../core/params.ts";
import type { Style } from "../../core/ui.ts";
import { DISCOVERED, ENABLED } from "../../domain/codes.ts";
import { showItem } from "../../zabbix/items.ts";
import { defineRead } from "../define.ts";
import { itemPage, STATES, type State, stateOf } from "./list-query.ts";
import { isScheduled, typeName } from "./types.ts";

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
      type: typeName(item.type),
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
  view: (rows, ui) => [
    ui.table(rows, {
      Host: (row) => row.host_name ?? row.host,
      Item: (row) => row.name,
      Key: (row) => row.key,
      State: (row) =>
        row.host_disabled
          ? ui.paint("dim", "host off")
          : ui.paint(STATE_STYLES[row.state], row.state),
      Collected: (row) => [row.type.replace("_", " "), row.interval].filter(Boolean).join(", "),
      From: (row) => (row.discovered ? "discovery" : row.template),
      Error: (row) => row.error,
    }) || "No items match.",
  ],
});
