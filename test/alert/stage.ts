// Builds alerting set-ups in a lab, and compares the model's predictions with what the server then does.
import { CHECKPOINTS, checkpointsThatSay } from "../../src/ops/alert/model/checkpoints.ts";
import { refusalIn } from "../../src/ops/alert/model/records.ts";
import { predict } from "../../src/ops/alert/model/routes.ts";
import { readEstate } from "../../src/ops/alert/queries/estate.ts";
import { readModel } from "../../src/ops/alert/queries/firing.ts";
import { readOutline } from "../../src/ops/alert/queries/rules.ts";
import { Reader } from "../../src/zabbix/client/reader.ts";
import { Server } from "../../src/zabbix/client/server.ts";
import { Session } from "../../src/zabbix/client/session.ts";
import { findEvent } from "../../src/zabbix/events.ts";
import { startProxy } from "../support/proxy.ts";

export const READ = 2;
export const DENY = 0;
export const STEP_SECONDS = 20;
export const SECRETS = {
  sendto: "+371-2000-0001",
  parameter: "hook-passphrase",
  macro: "from-a-global-macro",
  body: "Confidential body text",
};

export const pairs = (tags = {}) => Object.entries(tags).map(([tag, value]) => ({ tag, value }));

export const condition = (conditiontype, operator, value, value2?) => ({
  conditiontype,
  operator,
  ...(value !== undefined && { value: String(value) }),
  value2,
});

/** The three hours around now in a zone, on every day. */
export function hoursAround(zone) {
  const { hour } = Temporal.Now.zonedDateTimeISO(zone);
  return [23, 0, 1]
    .map((shift) => (hour + shift) % 24)
    .map((from) => `1-7,${from}:00-${from + 1}:00`)
    .join(";");
}

/** A day that it is nowhere on earth. */
export const anotherDay = Temporal.Now.zonedDateTimeISO("UTC").add({ days: 3 });
export const ANOTHER_DAY = `${anotherDay.dayOfWeek},00:00-24:00`;

/** Members of an LDAP group need no password, and hashing one is slow. */
export const userGroup = (lab, name, rights, fields = {}) => ({
  name,
  gui_access: 2,
  [lab.atLeast("6.2") ? "hostgroup_rights" : "rights"]: rights.map(([id, permission]) => ({
    id,
    permission,
  })),
  ...fields,
});

export const message = (
  to,
  { mediatypeid = 0, custom = false, from = 1, until = from, ...fields } = {},
) => ({
  operationtype: 0,
  esc_step_from: from,
  esc_step_to: until,
  opmessage: {
    mediatypeid,
    default_msg: custom ? 0 : 1,
    ...(custom && { subject: "Custom", message: "Custom text" }),
  },
  ...to,
  ...fields,
});

/** Webhooks that never leave the server's process, by name. */
export async function createMediaTypes(lab) {
  const template = (recovery) => ({
    eventsource: 0,
    recovery,
    subject: "Subject line",
    message: SECRETS.body,
  });
  const given = {
    to: "{ALERT.SENDTO}",
    text: "{ALERT.MESSAGE}",
    key: SECRETS.parameter,
    other: "{$HOOK}",
  };
  const failing = {
    script: "throw 'gateway refused ' + value;",
    parameters: Object.entries(given).map(([name, value]) => ({ name, value })),
  };
  const types = {
    Chat: {},
    Phone: {},
    Retired: { status: 1 },
    Shelved: { status: 1, message_templates: [template(1)] },
    Blank: { message_templates: [template(1)] },
    Broken: { ...failing, maxattempts: 1 },
    Flaky: { ...failing, maxattempts: 10, attempt_interval: "60s" },
  };
  const usual = {
    type: 4,
    status: 0,
    script: "return 'OK';",
    message_templates: [0, 1, 2].map(template),
  };
  const specs = Object.entries(types).map(([name, fields]) => ({ name, ...usual, ...fields }));
  const ids = await lab.createAll("mediatype", specs);
  return Object.fromEntries(specs.map(({ name }, index) => [name, ids[index]]));
}

/** `inner` holds a trigger and a prototype, `outer` only links it, and `bystander` gives a host nothing but a tag. */
export async function createTemplates(lab) {
  const inner = await lab.createTemplate({
    host: "Inner",
    tags: { layer: "inner" },
    items: [{ key: "inherited", tags: { component: "disk" } }],
    triggers: [{ name: "Inherited fault", key: "inherited", severity: "high" }],
  });
  const { hostid } = inner;
  const ruleid = await lab.create("discoveryrule", {
    hostid,
    name: "Volumes",
    key_: "volumes",
    type: 2,
  });
  await lab.create("itemprototype", {
    hostid,
    ruleid,
    name: "{#V}",
    key_: "volume[{#V}]",
    type: 2,
    value_type: 0,
  });
  await lab.create("triggerprototype", {
    description: "Volume {#V} fault",
    expression: "last(/Inner/volume[{#V}])>0",
    priority: 4,
  });
  const outer = await lab.createTemplate({
    host: "Outer",
    tags: { shell: "outer" },
    templates: [hostid],
  });
  const bystander = await lab.createTemplate({ host: "Bystander", tags: { bystander: "yes" } });
  return {
    inner: hostid,
    outer: outer.hostid,
    bystander: bystander.hostid,
    trigger: inner.triggers["Inherited fault"],
  };
}

/** Makes hosts that link the templates discover one volume, whose item is `volume[data]`. */
export async function discover(lab, hosts) {
  await lab.send(hosts.map((host) => ({ host, key: "volumes", value: '[{"{#V}":"data"}]' })));
  const found = `select 1 from triggers join functions using (triggerid) join items using (itemid) join hosts using (hostid)
    where triggers.flags = 4 and key_ = 'volume[data]' and host in ('${hosts.join("','")}')`;
  await lab.until(async () => (await lab.sql(found)).length === hosts.length, "discovery");
}

/** A restart begins maintenance at once rather than on the minute. */
export async function restartInMaintenance(lab, hostids) {
  await lab.restartServer();
  const late = `select 1 from hosts where maintenance_status = 0 and hostid in (${hostids})`;
  await lab.until(async () => (await lab.sql(late)).length === 0, "maintenance to begin", 120_000);
}

/** Waits until the escalator has taken every step that is due for these triggers. Status 2 has no steps left. */
export function escalatorRests(lab, triggerids, horizon = 0) {
  const due = `select 1 from escalations where triggerid in (${triggerids})
    and status <> 2 and nextcheck <= extract(epoch from now()) + ${horizon}`;
  return lab.until(async () => (await lab.sql(due)).length === 0, "the escalator", 120_000);
}

/** Runs the product's readers through a proxy that shows them no recorded alert. */
async function blindly(lab, work) {
  await using proxy = await startProxy(lab, {
    onCall: ({ method }) => (method === "alert.get" ? { result: [] } : undefined),
  });
  const server = new Server({ url: proxy.url, timeoutSeconds: 60, headers: {}, tls: {} });
  const zabbix = new Reader(new Session(server, lab.token), new AbortController().signal);
  const now = Math.floor(Date.now() / 1000);
  return await work({
    zabbix,
    now,
    serverZone: "UTC",
    warn() {},
    progress() {},
    optional: (_, reading) => reading,
  });
}

const RECORDED = ["media", "period_valid", "media_type", "template"];

/** The rows that the model expects in the alerts table by `now`, and how many it cannot call. */
function expectedRows(triggerid, firing, rules, now) {
  const rows = [];
  let undecided = 0;
  for (const { action, user, medium, step, outcomes } of predict(firing, rules)) {
    const [stop] = checkpointsThatSay(false, outcomes);
    if (step.at > now || (stop && !RECORDED.includes(stop))) continue;
    if (checkpointsThatSay(null, outcomes).length > 0) undecided++;
    else
      rows.push([
        triggerid,
        action.actionid,
        user.userid,
        medium?.mediatypeid ?? "0",
        CHECKPOINTS[stop] ?? "message",
        step.number,
      ]);
  }
  return { rows, undecided };
}

/** One line for each trigger, action, user, media type and outcome, at its first step. */
function lines(rows) {
  const first = Map.groupBy(rows, (row) => row.slice(0, -1).join(" "));
  return [...first]
    .map(([key, same]) => `${key} step ${Math.min(...same.map((row) => Number(row.at(-1))))}`)
    .sort();
}

const merged = (parts) => ({
  rows: lines(parts.flatMap(({ rows }) => rows)),
  undecided: parts.reduce((sum, { undecided }) => sum + undecided, 0),
});

/** What `alert why` would predict for problems that have happened. */
export const predictEvents = (lab, eventids) =>
  blindly(lab, async (context) => {
    const outline = await readOutline(context);
    const predictOne = async (eventid) => {
      const event = await findEvent(context, eventid);
      const { firing, rules } = await readModel(context, event, outline);
      return expectedRows(event.objectid, firing, rules, context.now);
    };
    return merged(await Promise.all(eventids.map(predictOne)));
  });

/** What `alert coverage` would predict for the first step of triggers that have not fired yet. */
export const predictTriggers = (lab, triggerids) =>
  blindly(lab, async (context) => {
    const { rules, firings } = await readEstate(context, {});
    const chosen = firings.filter(({ triggerid }) => triggerids.includes(triggerid));
    return merged(
      chosen.map((firing) => expectedRows(firing.triggerid, firing, rules, context.now)),
    );
  });

/** The problem messages that the server created, straight from its database. */
export async function recordedRows(lab, eventids) {
  const rows =
    await lab.sql(`select objectid, actionid, userid, coalesce(mediatypeid, 0), error, esc_step
    from alerts join events using (eventid) where eventid in (${eventids}) and alerttype = 0 and acknowledgeid is null`);
  return lines(rows.map((row) => row.with(4, CHECKPOINTS[refusalIn(row[4])] ?? "message")));
}
