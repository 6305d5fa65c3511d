import { firstFilled, unique, uniqueBy } from "../../../core/collections.ts";
import { Failure } from "../../../core/errors.ts";
import { DAY } from "../../../domain/calendar.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { matcher } from "../../../domain/patterns.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import { ambiguous, searchFor } from "../../../zabbix/lookups.ts";
import type { Change } from "../model/model.ts";
import { type Attempt, maskTransportError, refusalIn } from "../model/records.ts";

export const MAX_ALERTS = 5000;
const MAX_ERRORS_READ = 200;
const MAX_CHANGES = 200;
const COMMAND = "1";
const CLOSE_NEW = "1";
const [SENT, FAILED] = ["1", "2"];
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

/** Through alert.get alone: on 6.0, alerts selected through event.get come with their media types' passwords. */
export const readAlerts = (zabbix: Reader, query: object): Promise<AlertRow[]> =>
  zabbix.list("alert", {
    output: FIELDS,
    selectUsers: ["username"],
    selectMediatypes: ["name"],
    sortfield: "alertid",
    limit: MAX_ALERTS,
    ...query,
  });

interface MediaTypeSecrets {
  passwd?: string;
  exec_params?: string;
  parameters?: { value: string }[];
}

/** Masked errors by alert. What each transport was given is read only to be struck out. */
export async function maskedErrors(
  zabbix: Reader,
  rows: Pick<AlertRow, "alertid" | "mediatypeid">[],
  kind: object,
): Promise<Map<string, string>> {
  if (rows.length === 0) return new Map();
  const [alerts, types, macros] = await Promise.all([
    zabbix.get("alert", {
      output: ["alertid", "error", "sendto", "subject", "message"],
      ...kind,
      alertids: rows.map(({ alertid }) => alertid),
    }),
    zabbix.list<MediaTypeSecrets>("mediatype", {
      output: "extend",
      mediatypeids: unique(rows.map(({ mediatypeid }) => mediatypeid)),
    }),
    zabbix.get("usermacro", { output: ["macro", "value"], globalmacro: true }),
  ]);
  const settings = types.flatMap(({ passwd = "", exec_params = "", parameters = [] }) => [
    passwd,
    exec_params,
    ...parameters.map(({ value }) => value),
  ]);
  const used = macros.filter(
    ({ macro, value }) => value && settings.some((text) => text.includes(macro)),
  );
  const given = [...settings, ...used.map(({ value }) => value)];
  return new Map(
    alerts.map(({ alertid, error, sendto, subject, message }) => [
      alertid,
      maskTransportError(error, [sendto, subject, message, ...given]),
    ]),
  );
}

/** `kind` is the source and object of the problem, as alert.get takes them. */
export async function attemptsOf(
  context: Context,
  rows: AlertRow[],
  problemid: string,
  kind: object,
): Promise<Attempt[]> {
  const quoting = rows.filter(
    ({ error, alerttype }) => error && alerttype !== COMMAND && !refusalIn(error),
  );
  const distinct = uniqueBy(quoting, "error").slice(0, MAX_ERRORS_READ);
  const masked = await context.optional(
    "the transports' errors",
    maskedErrors(context.zabbix, distinct, kind),
  );
  const errors = new Map(distinct.map(({ alertid, error }) => [error, masked?.get(alertid)]));
  return rows.map((row) => ({
    kind:
      row.alerttype === COMMAND
        ? "command"
        : row.acknowledgeid !== "0"
          ? "update"
          : row.eventid === problemid
            ? "problem"
            : "recovery",
    status:
      row.status === SENT
        ? "sent"
        : row.status === FAILED
          ? "failed"
          : row.error
            ? "retrying"
            : "queued",
    clock: Number(row.clock),
    step: Number(row.esc_step),
    actionid: row.actionid,
    userid: row.userid,
    mediatypeid: row.mediatypeid,
    user: row.users?.[0]?.username,
    mediaType: row.mediatypes?.[0]?.name,
    error:
      row.error && row.status !== SENT
        ? refusalIn(row.error)
          ? row.error
          : (errors.get(row.error) ?? WITHHELD)
        : undefined,
    retries: Number(row.retries),
  }));
}

/** The media types whose latest attempt in the past day failed in transport. */
export async function failingMediaTypes({ zabbix, now }: Context): Promise<string[]> {
  const rows = await readAlerts(zabbix, {
    time_from: now - DAY,
    filter: { status: [SENT, FAILED] },
    sortorder: "DESC",
    limit: 500,
  });
  const tried = rows.filter(({ mediatypeid, error }) => mediatypeid !== "0" && !refusalIn(error));
  const latest = uniqueBy(tried.reverse(), "mediatypeid");
  return latest.flatMap(
    ({ status, mediatypes }) => (status === FAILED && mediatypes?.[0]?.name) || [],
  );
}

/** The enabled correlation rules that can close a new problem before any action sees it. */
export async function closingCorrelations({ zabbix }: Context): Promise<string[]> {
  const rules = await zabbix.list<{ name: string; operations: { type: string }[] }>("correlation", {
    output: ["name"],
    filter: { status: ENABLED },
    selectOperations: ["type"],
  });
  return rules
    .filter(({ operations }) => operations.some(({ type }) => type === CLOSE_NEW))
    .map(({ name }) => name);
}

/** By username, id or full name. Undefined if there is none that a limited token can see. */
export async function findUser(
  zabbix: Reader,
  text: string,
): Promise<{ userid: string; username: string } | undefined> {
  const output = ["userid", "username", "name", "surname"] as const;
  const [exact, numbered, similar] = await Promise.all([
    zabbix.get("user", { output, filter: { username: text } }),
    /^\d{1,18}$/.test(text) ? zabbix.get("user", { output, userids: [text] }) : [],
    zabbix.get("user", {
      output,
      ...searchFor(text.split(" ").at(-1), "username", "name", "surname"),
      limit: 500,
    }),
  ]);
  const labels = (user: (typeof similar)[number]): string[] => [
    user.username,
    `${user.name} ${user.surname}`.trim(),
  ];
  const fitting = (pattern: string) =>
    similar.filter((user) => labels(user).some(matcher(pattern)));
  const [user, ...others] = firstFilled([exact, numbered, fitting(text), fitting(`*${text}*`)]);
  if (user && others.length > 0)
    throw ambiguous(
      "users",
      text,
      [user, ...others].map(({ username }) => username),
    );
  if (user || !(await zabbix.seesEverything())) return user;
  throw new Failure("NOT_FOUND", `user '${text}' was not found`, {
    suggestion: "give a Zabbix username, or leave user out to hear about every recipient",
  });
}

const AUDITED: Record<string, Change["kind"]> = {
  0: "user",
  3: "media type",
  5: "action",
  11: "user group",
  27: "maintenance",
};
const VERBS: Change["verb"][] = ["created", "changed", "deleted"];

/** Only a Super admin may read the audit log, and its `details`, which can hold secrets, are never asked for. */
export async function readChanges(zabbix: Reader, since: number): Promise<Change[]> {
  const rows = await zabbix.get("auditlog", {
    output: ["clock", "action", "resourcetype", "resourceid", "resourcename"],
    filter: { resourcetype: Object.keys(AUDITED), action: Object.keys(VERBS) },
    time_from: since + 1,
    sortfield: "clock",
    sortorder: "DESC",
    limit: MAX_CHANGES,
  });
  return rows.map((row) => ({
    kind: AUDITED[row.resourcetype] as Change["kind"],
    id: row.resourceid,
    name: row.resourcename,
    verb: VERBS[Number(row.action)] as Change["verb"],
    clock: Number(row.clock),
  }));
}
