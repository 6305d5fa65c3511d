import { abridge, uniqueBy } from "../../core/collections.ts";
import { DEFAULT_LIMIT, type Paging, paginate } from "../../core/paging.ts";
import { ENABLED } from "../../domain/codes.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import { COLLECTOR_FIELDS, Collectors, collects } from "../../zabbix/collectors.ts";
import type { Context } from "../../zabbix/context.ts";
import {
  findScope,
  HOST_NAMES,
  rememberHosts,
  searchFor,
  tagFilter,
} from "../../zabbix/lookups.ts";
import { HOST_STATE_QUERY } from "../../zabbix/reachability.ts";
import { parentIds, Templates } from "../../zabbix/templates.ts";
import { warnOfHidden } from "../sight.ts";
import type { Settings } from "./edit/settings.ts";
import { SETTINGS_QUERY, settingsOf } from "./edit/settings-query.ts";

export interface HostFilter extends Paging {
  search?: string;
  group?: string;
  tag?: string[];
  monitored?: boolean;
  template?: string;
  without_template?: string;
  proxy?: string;
  details?: boolean;
}

const LISTED = [...HOST_NAMES, "status"] as const;

const STATE_QUERY = {
  ...HOST_STATE_QUERY,
  selectInterfaces: [...HOST_STATE_QUERY.selectInterfaces, "main"],
} as const;

/** It has its collector and its templates only if the filter asks about them. */
type Candidate = Row<{
  output: [...typeof LISTED, ...typeof COLLECTOR_FIELDS];
  selectParentTemplates: ["templateid"];
}>;
type Test = (host: Candidate) => boolean;

const asksOfTemplates = (filter: HostFilter): boolean =>
  filter.template !== undefined || filter.without_template !== undefined;

/** Zabbix's own template filter sees only direct links. */
async function templateTest(context: Context, filter: HostFilter): Promise<Test> {
  if (!asksOfTemplates(filter)) return () => true;
  const templates = await Templates.read(context.zabbix);
  if (!(await context.zabbix.seesEverything()))
    context.incomplete("A link through a template that this token may not read is not seen.");
  const uses = (text: string): Test => {
    const found = templates.find(text);
    const names = found.map(({ name }) => name).sort();
    if (found.length > 1) context.warn(`Template '${text}' means any of ${abridge(names, 5)}.`);
    const wanted = new Set(found.map(({ templateid }) => templateid));
    return (host) => !wanted.isDisjointFrom(templates.inherited(parentIds(host)));
  };
  const hasWanted = filter.template === undefined ? () => true : uses(filter.template);
  const hasUnwanted =
    filter.without_template === undefined ? () => false : uses(filter.without_template);
  return (host) => hasWanted(host) && !hasUnwanted(host);
}

async function proxyTest(context: Context, { proxy }: HostFilter): Promise<Test> {
  if (proxy === undefined) return () => true;
  const wanted = (await Collectors.read(context)).find(proxy);
  return (host) => wanted.some((collector) => collects(collector, host));
}

/** The hosts that Zabbix can filter for, and the states of those likeliest to be on the page. */
async function readCandidates(context: Context, filter: HostFilter) {
  const { zabbix } = context;
  const { search, limit = DEFAULT_LIMIT } = filter;
  const where = {
    ...(await findScope(context, filter)),
    tags: tagFilter(filter.tag),
    inheritedTags: filter.tag && true,
  };
  const fields = {
    output: filter.proxy === undefined ? LISTED : [...LISTED, ...COLLECTOR_FIELDS],
    selectParentTemplates: asksOfTemplates(filter) ? ["templateid"] : undefined,
  };
  const byName = { ...where, ...searchFor(search, "host", "name") };
  const byAddress = { ...where, ...searchFor(search, "ip", "dns") };
  const [named, addressed, likely] = await Promise.all([
    zabbix.list<Candidate>("host", { ...fields, ...byName }),
    search === undefined ? [] : zabbix.list<Candidate>("host", { ...fields, ...byAddress }),
    zabbix.get("host", { ...STATE_QUERY, ...byName, sortfield: "name", limit: limit * 2 }),
  ]);
  return { candidates: uniqueBy([...named, ...addressed], "hostid"), likely };
}

async function readSettings(context: Context, hostids: string[]): Promise<Map<string, Settings>> {
  if (hostids.length === 0) return new Map();
  const [rows, collectors] = await Promise.all([
    context.zabbix.get("host", { ...SETTINGS_QUERY, hostids }),
    Collectors.read(context),
    warnOfHidden(context, "groups and templates"),
  ]);
  return new Map(rows.map((row) => [row.hostid, settingsOf(row, collectors)]));
}

/** One page of the hosts that pass a filter, by name. */
export async function hostPage(context: Context, filter: HostFilter) {
  const [{ candidates, likely }, ...tests] = await Promise.all([
    readCandidates(context, filter),
    templateTest(context, filter),
    proxyTest(context, filter),
  ]);
  if (filter.monitored !== undefined)
    tests.push(({ status }) => filter.monitored === (status === ENABLED));
  const matching = candidates.filter((host) => tests.every((test) => test(host)));
  const { rows, page } = paginate(matching, filter, ({ name }) => [name.toLowerCase(), name]);
  const ids = rows.map(({ hostid }) => hostid);
  const [states, settings] = await Promise.all([
    completeRows("hostid", ids, likely, (hostids) =>
      context.zabbix.get("host", { ...STATE_QUERY, hostids }),
    ),
    readSettings(context, filter.details ? ids : []),
  ]);
  rememberHosts(context, rows);
  const hosts = rows.map((row) => ({
    ...row,
    state: states.get(row.hostid),
    settings: settings.get(row.hostid),
  }));
  return { hosts, page };
}
