// The page of `triggers list`, read without the details of the triggers that it does not show.

import { uniqueBy } from "../../../core/collections.ts";
import { DEFAULT_LIMIT, type Paging, paginate, type SortKey } from "../../../core/paging.ts";
import { FIRING } from "../../../domain/codes.ts";
import { searchMatcher } from "../../../domain/names.ts";
import { allRows } from "../../../zabbix/bulk.ts";
import { completeRows } from "../../../zabbix/client/reader.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Scope, searchFor } from "../../../zabbix/lookups.ts";

const OK = "0";
const USUAL_ON_A_HOST = 150;
const BRIEF = { output: ["triggerid", "priority", "value"] } as const;
const DETAILS = {
  output: [...BRIEF.output, "description", "status", "lastchange", "state"],
  selectHosts: ["name", "status"],
  expandDescription: true,
} as const;

type Brief = Row<typeof BRIEF>;
export type ListedTrigger = Row<typeof DETAILS>;

export interface Wanted extends Paging {
  search?: string;
  problems?: boolean;
}

const firingThenWorst = ({ value, priority, triggerid }: Brief): SortKey => [
  -Number(value),
  -Number(priority),
  Number(triggerid),
];

/** Zabbix searches names before it fills in their macros, so those with one are judged here. */
async function searched(context: Context, where: object, search: string): Promise<Brief[]> {
  const named = { output: [...BRIEF.output, "description"], expandDescription: true } as const;
  const [direct, withMacros] = await Promise.all([
    context.zabbix.get("trigger", { ...BRIEF, ...where, ...searchFor(search, "description") }),
    allRows(context, "trigger", { ...where, search: { description: "{" } }, named),
  ]);
  const matches = searchMatcher(search);
  const shown = withMacros.filter(({ description }) => matches(description));
  return uniqueBy<Brief>([...direct, ...shown], "triggerid");
}

/** Enough of the triggers for the page, and how many there are in all. */
async function candidates(context: Context, scope: Scope, wanted: Wanted) {
  const { zabbix } = context;
  const { search, problems, cursor, limit = DEFAULT_LIMIT } = wanted;
  const where = { templated: false, ...scope, filter: problems ? { value: FIRING } : undefined };
  if (search !== undefined) return { rows: await searched(context, where, search) };
  if (problems || cursor || scope.hostids)
    return { rows: await zabbix.get("trigger", { ...BRIEF, ...where }) };
  // Zabbix cannot sort by value, so the first page is the head of two lists.
  const order = { sortfield: ["priority", "triggerid"], sortorder: ["DESC", "ASC"] };
  const head = (more: object, lane?: string) =>
    zabbix.get("trigger", { ...BRIEF, ...scope, ...more, ...order, limit: limit + 1 }, { lane });
  // Leaving out templates' triggers costs a join of every trigger. None of those fires.
  const [firing, calm, all, ofTemplates] = await Promise.all([
    head({ filter: { value: FIRING } }),
    head({ filter: { value: OK }, templated: false }, "calm"),
    zabbix.count("trigger", scope),
    zabbix.count("trigger", { ...scope, templated: true }),
  ]);
  return { rows: uniqueBy([...calm, ...firing], "triggerid"), total: all - ofTemplates };
}

/** `details` is still being read, so that the caller's own reads about the page can join it. */
export async function triggerPage(context: Context, scope: Scope, wanted: Wanted) {
  const { zabbix } = context;
  const [found, likely] = await Promise.all([
    candidates(context, scope, wanted),
    scope.hostids ? zabbix.get("trigger", { ...DETAILS, ...scope, limit: USUAL_ON_A_HOST }) : [],
  ]);
  const { rows, page } = paginate(found.rows, wanted, firingThenWorst);
  const details = completeRows(
    "triggerid",
    rows.map(({ triggerid }) => triggerid),
    likely,
    (triggerids) => zabbix.get("trigger", { ...DETAILS, triggerids }),
  );
  return { rows, page: { ...page, total: found.total ?? page.total }, details };
}
