// What Zabbix has recorded: its attempts to deliver, and changes to the alerting rules.
import { uniqueBy } from "../../../core/collections.ts";
import { DAY } from "../../../domain/calendar.ts";
import { ALERT_STATUS, COMMAND_ALERT } from "../../../zabbix/alerts.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import { isResolved, type ProblemEvent } from "../../../zabbix/events.ts";
import { showErrors } from "../../../zabbix/shown.ts";
import type { LaterChange } from "../model/firing.ts";
import { type Delivery, refusalIn } from "../model/records.ts";

export const MAX_ALERTS = 5000;
const MAX_ERRORS_READ = 200;
const MAX_CHANGES = 200;
const RECENT_ALERTS = 200;
/** The `acknowledgeid` of a message that tells of no update. */
const NO_UPDATE = "0";
const WITHHELD = "(the error is withheld, since it may quote a secret)";

const FIELDS = [
  "alertid",
  "eventid",
  "actionid",
  "userid",
  "mediatypeid",
  "clock",
  "esc_step",
  "status",
  "error",
  "retries",
  "alerttype",
  "acknowledgeid",
] as const;

export type AlertRow = Record<(typeof FIELDS)[number], string> & {
  users?: { username: string }[];
  mediatypes?: { name: string }[];
};

/** On 6.0, alerts selected through event.get would come with their media types' passwords. */
export const readAlerts = (zabbix: Reader, query: object): Promise<AlertRow[]> =>
  zabbix.list("alert", {
    output: FIELDS,
    selectUsers: ["username"],
    selectMediatypes: ["name"],
    sortfield: "alertid",
    limit: MAX_ALERTS,
    ...query,
  });

function kindOf(row: AlertRow, problemid: string): Delivery["kind"] {
  if (row.alerttype === COMMAND_ALERT) return "command";
  if (row.acknowledgeid !== NO_UPDATE) return "update";
  return row.eventid === problemid ? "problem" : "recovery";
}

function statusOf({ status, error }: AlertRow): Delivery["status"] {
  if (status === ALERT_STATUS.sent) return "sent";
  if (status === ALERT_STATUS.failed) return "failed";
  return error ? "retrying" : "queued";
}

/** Gives each row's error as it may be shown. Zabbix's own refusals quote nothing. */
async function errorShower(
  context: Context,
  rows: AlertRow[],
): Promise<(row: AlertRow) => string | undefined> {
  const hasError = ({ error, status }: AlertRow): boolean =>
    error !== "" && status !== ALERT_STATUS.sent;
  const quoting = rows.filter((row) => hasError(row) && !refusalIn(row.error));
  const distinct = uniqueBy(quoting, "error").slice(0, MAX_ERRORS_READ);
  const masked = await showErrors(context, "alert", distinct);
  const shown = new Map(distinct.map(({ error }, index) => [error, masked[index]?.error]));
  return (row) => {
    if (!hasError(row)) return undefined;
    return refusalIn(row.error) ? row.error : (shown.get(row.error) ?? WITHHELD);
  };
}

/** Those of a problem and of its recovery. `ownAlerts` are the problem's, if they are at hand. */
export async function readDeliveries(
  context: Context,
  event: ProblemEvent,
  ownAlerts?: AlertRow[],
): Promise<Delivery[]> {
  const kind = { eventsource: Number(event.source), eventobject: Number(event.object) };
  const read = async (eventid: string, atHand?: AlertRow[]): Promise<Delivery[]> => {
    const rows = atHand ?? (await readAlerts(context.zabbix, { ...kind, eventids: [eventid] }));
    if (rows.length === MAX_ALERTS)
      context.incomplete(`Only the first ${MAX_ALERTS} recorded attempts were read.`);
    const errorOf = await errorShower(context, rows);
    return rows.map((row) => ({
      kind: kindOf(row, event.eventid),
      status: statusOf(row),
      clock: Number(row.clock),
      step: Number(row.esc_step),
      actionid: row.actionid,
      userid: row.userid,
      mediatypeid: row.mediatypeid,
      user: row.users?.[0]?.username,
      mediaType: row.mediatypes?.[0]?.name,
      error: errorOf(row),
      retries: Number(row.retries),
    }));
  };
  const [ofProblem, ofRecovery] = await Promise.all([
    read(event.eventid, ownAlerts),
    isResolved(event) ? read(event.r_eventid) : [],
  ]);
  return [...ofProblem, ...ofRecovery];
}

/** The ids of the media types whose latest attempt in the past day failed in transport. */
export async function failingMediaTypes({ zabbix, now }: Context): Promise<string[]> {
  const newestFirst = await zabbix.get("alert", {
    output: ["mediatypeid", "status", "error"],
    time_from: now - DAY,
    filter: { status: [ALERT_STATUS.sent, ALERT_STATUS.failed] },
    sortfield: "alertid",
    sortorder: "DESC",
    limit: RECENT_ALERTS,
  });
  const tried = newestFirst.filter(({ error }) => !refusalIn(error));
  return uniqueBy(tried.reverse(), "mediatypeid")
    .filter(({ status }) => status === ALERT_STATUS.failed)
    .map(({ mediatypeid }) => mediatypeid);
}

const AUDITED: Record<string, LaterChange["kind"]> = {
  0: "user",
  3: "media type",
  5: "action",
  11: "user group",
  27: "maintenance",
};
const VERBS: LaterChange["verb"][] = ["created", "changed", "deleted"];

/** Only a Super admin may read the audit log. Its `details` can hold secrets, and are left out. */
export async function readLaterChanges(zabbix: Reader, since: number): Promise<LaterChange[]> {
  const rows = await zabbix.get("auditlog", {
    output: ["clock", "action", "resourcetype", "resourceid", "resourcename"],
    filter: { resourcetype: Object.keys(AUDITED), action: Object.keys(VERBS) },
    time_from: since + 1,
    sortfield: "clock",
    sortorder: "DESC",
    limit: MAX_CHANGES,
  });
  return rows.map((row) => ({
    kind: AUDITED[row.resourcetype] as LaterChange["kind"],
    id: row.resourceid,
    name: row.resourcename,
    verb: VERBS[Number(row.action)] as LaterChange["verb"],
    clock: Number(row.clock),
  }));
}
