// Whether anyone has heard of the problems.
import { plural } from "../../core/collections.ts";
import { DAY } from "../../domain/calendar.ts";
import { ALERT_STATUS, MESSAGE_ALERT } from "../../zabbix/alerts.ts";
import type { Context } from "../../zabbix/context.ts";
import { NO_EVENT } from "../../zabbix/events.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { listProblems } from "../../zabbix/problems.ts";
import { showErrors } from "../../zabbix/shown.ts";
import { clip } from "../wording.ts";
import type { BlindSpot } from "./blind-spots.ts";
import { type Incident, isSuppressed } from "./model/incidents.ts";

const MOST_FAILURES = 5000;
const MOST_ALERTS = 1000;
const MOST_PROBLEMS_ASKED = 5000;
const NEWEST_FIRST = { sortfield: "alertid", sortorder: "DESC" };
/** Being sent, sent, or new. */
const NOT_FAILED = ["0", ALERT_STATUS.sent, "3"];

/** Zabbix cannot filter on this. */
const isMessage = ({ alerttype }: { alerttype: string }): boolean => alerttype === MESSAGE_ALERT;

/** Messages about problems that Zabbix gave up on in the last day. */
export async function notificationSpots(context: Context, scope: Scope): Promise<BlindSpot[]> {
  const { zabbix, now, suggest } = context;
  const alerts = await zabbix.get("alert", {
    output: ["alertid", "eventid", "p_eventid", "alerttype", "error"],
    ...scope,
    filter: { status: ALERT_STATUS.failed },
    time_from: now - DAY,
    ...NEWEST_FIRST,
    limit: MOST_FAILURES,
  });
  if (!(await zabbix.seesEverything()))
    context.warn("This token may not see other users' failed notifications.");
  const failed = alerts.filter(isMessage);
  const byError = [...Map.groupBy(failed, ({ error }) => error).values()];
  const [commonest = []] = byError.sort((a, b) => b.length - a.length);
  const [newest] = await showErrors(context, "alert", commonest.slice(0, 1));
  if (!newest) return [];
  const floor = alerts.length === MOST_FAILURES ? "At least " : "";
  const count = floor + plural(failed.length, "notification");
  const share = commonest.length < failed.length ? `, ${commonest.length} of them` : "";
  const event = newest.p_eventid === NO_EVENT ? newest.eventid : newest.p_eventid;
  return [
    {
      kind: "failed_notifications",
      message: `${count} failed in the last 24h${share} with: ${clip(newest.error)}`,
      notifications: failed.length,
      next: suggest("alert.why", { event }),
    },
  ];
}

/** Picks the incidents about which no message has gone out, nor is on its way. */
export type Untold = (incidents: Incident[]) => Promise<Incident[]>;

/**
 * The newest messages are read with the problems, and those of the other problems while the
 * incidents are being found. Only where these are too many is each listed incident asked about.
 */
export async function untoldFinder(context: Context, scope: Scope): Promise<Untold> {
  const { zabbix } = context;
  const told = new Set<string>();
  /** Whether it read all that match. */
  async function learn(where: object): Promise<boolean> {
    const alerts = await zabbix.get("alert", {
      output: ["eventid", "alerttype"],
      filter: { status: NOT_FAILED },
      limit: MOST_ALERTS,
      ...where,
    });
    for (const { eventid } of alerts.filter(isMessage)) told.add(eventid);
    return alerts.length < MOST_ALERTS;
  }
  async function learnOfOpen(): Promise<boolean> {
    const open = (await listProblems(context, scope)).map(({ eventid }) => eventid);
    const eventids = open.filter((id) => !told.has(id));
    return eventids.length <= MOST_PROBLEMS_ASKED && learn({ eventids });
  }
  // Any other token than a Super admin's may be shown only its own messages.
  const mayKnow = (zabbix.knownRole ?? "super_admin") === "super_admin";
  const areFew = mayKnow && (await learn(NEWEST_FIRST));
  if (!(await zabbix.seesEverything())) return async () => [];
  const knowsAll = areFew || (await learnOfOpen());

  async function isUntold(incident: Incident): Promise<boolean> {
    const eventids = incident.members.map(({ eventid }) => eventid);
    const isTold = (): boolean => eventids.some((id) => told.has(id));
    if (isSuppressed(incident) || isTold()) return false;
    if (!knowsAll) await learn({ eventids });
    return !isTold();
  }
  return async (incidents) => {
    const verdicts = await Promise.all(incidents.map(isUntold));
    return incidents.filter((_, index) => verdicts[index]);
  };
}
