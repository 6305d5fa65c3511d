// Whether a trigger was different in the past, by Zabbix's audit log.
import { parseMacro } from "../../../domain/macros.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Trigger } from "../model/trigger.ts";

const MOST_RECORDS = 500;
const ADDED = "0";
const RESOURCES = { host: "4", trigger: "13", item: "15", globalMacro: "29", template: "30" };
/** The fields of each resource that bear on whether a trigger fires. */
const TELLING_FIELDS = [
  ...["host.status", "host.templates", "host.macros", "template.macros"],
  ...["item.status", "item.history", "trigger.status", "trigger.type"],
  ...["trigger.expression", "trigger.recovery", "trigger.functions", "trigger.dependencies"],
];

export interface Edit {
  clock: number;
  /** As in "the trigger was created". */
  what: string;
}

type AuditRow = Record<"clock" | "action" | "resourcetype" | "resourcename" | "details", string>;

const isTelling = ({ details }: AuditRow): boolean =>
  TELLING_FIELDS.some((field) => details.includes(`"${field}`));

function describe({ action, resourcetype, resourcename }: AuditRow): string {
  const subjects: Record<string, string> = {
    [RESOURCES.trigger]: "the trigger",
    [RESOURCES.item]: "its item",
    [RESOURCES.host]: "its host's macros, templates or status",
    [RESOURCES.template]: `a macro of template ${resourcename}`,
    [RESOURCES.globalMacro]: `the global macro ${resourcename}`,
  };
  if (resourcetype !== RESOURCES.host) {
    return `${subjects[resourcetype]} was ${action === ADDED ? "created" : "changed"}`;
  }
  return action === ADDED ? "its host was created" : `${subjects[resourcetype]} changed`;
}

/**
 * The newest edit since a time that could have changed what the trigger does. Only a Super admin
 * may ask.
 */
export async function lastEditSince(
  { zabbix }: Context,
  trigger: Trigger,
  macros: { macro: string; origin: string | null }[],
  since: number,
): Promise<Edit | undefined> {
  const read = (filter: object): Promise<AuditRow[]> =>
    zabbix.get("auditlog", {
      output: ["clock", "action", "resourcetype", "resourcename", "details"],
      filter,
      time_from: since,
      sortfield: "clock",
      sortorder: "DESC",
      limit: MOST_RECORDS,
    });
  const names = macros.map(({ macro }) => parseMacro(macro).name);
  const isRelevant = (row: AuditRow): boolean => {
    if (row.resourcetype === RESOURCES.globalMacro)
      return names.includes(parseMacro(row.resourcename).name);
    if (row.resourcetype !== RESOURCES.template) return row.action === ADDED || isTelling(row);
    const setsMacro = macros.some(({ origin }) => origin === `template ${row.resourcename}`);
    return setsMacro && isTelling(row);
  };
  const triggerids = [trigger.triggerid, trigger.inheritedFrom].filter(Boolean);
  const rows = await Promise.all([
    read({ resourcetype: RESOURCES.trigger, resourceid: triggerids }),
    read({ resourcetype: RESOURCES.item, resourceid: trigger.items.map(({ itemid }) => itemid) }),
    read({ resourcetype: RESOURCES.host, resourceid: trigger.hosts.map(({ hostid }) => hostid) }),
    names.length > 0 ? read({ resourcetype: [RESOURCES.template, RESOURCES.globalMacro] }) : [],
  ]);
  const [newest] = rows
    .flat()
    .filter(isRelevant)
    .sort((a, b) => Number(b.clock) - Number(a.clock));
  return newest && { clock: Number(newest.clock), what: describe(newest) };
}
