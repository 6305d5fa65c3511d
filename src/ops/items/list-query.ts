import { indexBy, unique } from "../../core/collections.ts";
import { type Failure, invalid } from "../../core/errors.ts";
import { DEFAULT_LIMIT, type Page, type Paging, paginate } from "../../core/paging.ts";
import { DISABLED, ENABLED, NOT_INHERITED } from "../../domain/codes.ts";
import { rankItems } from "../../domain/item-search.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { ITEM_FIELDS, itemSearch } from "../../zabbix/items.ts";
import { findScope, HOST_NAMES, type Scope } from "../../zabbix/lookups.ts";
import { showErrors } from "../../zabbix/shown.ts";

export const STATES = ["enabled", "disabled", "unsupported"] as const;
export type State = (typeof STATES)[number];

export interface ItemFilter extends Paging {
  host?: string;
  group?: string;
  search?: string;
  state?: State;
}

/** What the frontend's memory holds: whole rows, or only their ids. */
const [MOST_ROWS, MOST_IDS] = [20_000, 100_000];

const LISTED = {
  output: [...ITEM_FIELDS, "hostid", "templateid", "state", "error", "delay", "history", "trends"],
} as const;

type Listed = Row<typeof LISTED>;

const STATE_FILTERS: Record<State, object> = {
  enabled: { status: ENABLED },
  disabled: { status: DISABLED },
  unsupported: { status: ENABLED, state: NOT_SUPPORTED },
};

export function stateOf({ status, state }: Pick<Listed, "status" | "state">): State {
  if (status !== ENABLED) return "disabled";
  return state === NOT_SUPPORTED ? "unsupported" : "enabled";
}

const tooMany = (most: number): Failure =>
  invalid(`more than ${most} items match`, "name a host or a group, or search for more words");

/** The likeliest to be meant first, or else by name. */
async function rankedPage({ zabbix }: Context, scope: Scope, filter: ItemFilter) {
  const items = await zabbix.get("item", {
    ...LISTED,
    ...scope,
    ...itemSearch(filter.search),
    templated: false,
    limit: MOST_ROWS + 1,
  });
  if (items.length > MOST_ROWS) throw tooMany(MOST_ROWS);
  const inState = items.filter((item) =>
    Object.entries(filter.state ? STATE_FILTERS[filter.state] : {}).every(
      ([field, value]) => item[field as keyof Listed] === value,
    ),
  );
  const { rows, page } = paginate(rankItems(inState, filter.search), filter, ({ item, order }) => [
    ...order,
    Number(item.itemid),
  ]);
  return { items: rows.map(({ item }) => item), page };
}

/** Many hosts' items go by id, the one order in which Zabbix can cut off a first page. */
async function pageById({ zabbix }: Context, scope: Scope, filter: ItemFilter) {
  const { state, cursor, limit = DEFAULT_LIMIT } = filter;
  const where = {
    ...scope,
    templated: false,
    webitems: true,
    filter: state && STATE_FILTERS[state],
  };
  const sorted = { ...where, sortfield: "itemid" };
  const read = (some: object) =>
    zabbix.get("item", { ...LISTED, ...itemSearch(), ...sorted, ...some });
  const idOf = ({ itemid }: { itemid: string }) => [Number(itemid)];
  if (cursor === undefined) {
    const [first, total] = await Promise.all([
      read({ limit: limit + 1 }),
      zabbix.count("item", where),
    ]);
    const { rows, page } = paginate(first, filter, idOf);
    return { items: rows, page: { ...page, total } };
  }
  const ids = await zabbix.get("item", { output: ["itemid"], ...sorted, limit: MOST_IDS + 1 });
  if (ids.length > MOST_IDS) throw tooMany(MOST_IDS);
  const { rows, page } = paginate(ids, filter, idOf);
  const items = await read({ itemids: rows.map(({ itemid }) => itemid) });
  return { items, page: { ...page, keys: items.map(idOf) } satisfies Page };
}

/** One page of items, each with its host, the template that it comes from, and a safe error. */
export async function itemPage(context: Context, filter: ItemFilter) {
  const { zabbix } = context;
  const scope = await findScope(context, filter);
  const isRanked = filter.search !== undefined || scope.hostids?.length === 1;
  const { items, page } = await (isRanked ? rankedPage : pageById)(context, scope, filter);
  if (items.length === 0) return { items: [], page };

  const failing = items.filter((item) => stateOf(item) === "unsupported");
  const [hosts, parents, errors] = await Promise.all([
    zabbix.get("host", {
      output: [...HOST_NAMES, "status"],
      hostids: unique(items.map(({ hostid }) => hostid)),
    }),
    zabbix.get("item", {
      output: ["itemid"],
      selectHosts: ["name"],
      webitems: true,
      itemids: items.map(({ templateid }) => templateid),
    }),
    showErrors(context, "item", failing),
  ]);
  const hostsById = indexBy(hosts, "hostid");
  const [parentsById, errorsById] = [indexBy(parents, "itemid"), indexBy(errors, "itemid")];
  const templateOf = ({ templateid }: Listed): string | null | undefined =>
    templateid === NOT_INHERITED
      ? undefined
      : (parentsById.get(templateid)?.hosts[0]?.name ?? null);
  const described = items.map((item) => ({
    ...item,
    host: hostsById.get(item.hostid),
    template: templateOf(item),
    error: errorsById.get(item.itemid)?.error,
  }));
  return { items: described, page };
}
