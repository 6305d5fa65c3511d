// Every allowed write method and field, sent through zabbix_write: each either waits for a person,
// or is undone by the same agent so that the database is as before.
// All fields of a create share one undo, so only one of them is sent. WALK_ALL=1 sends each, and
// also approves every change that waits and promises a whole undo, and checks that undo.
import { expect, test } from "bun:test";
import { EXCEPTIONS, WRITES } from "../../src/gate/write-table.ts";
import { user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { buildSamples } from "./walk-estate.ts";

const WALKS_ALL = Boolean(process.env.WALK_ALL);
const CONFIGURATION = `^(hosts|host_tag|host_inventory|hstgrp|hostmacro|globalmacro|interface|items|\
item_(tag|preproc|discovery)|trigger|functions|graphs|maintenance|timeperiods|valuemap|service|sla|\
proxy$|proxy_group$|media_type$|problem$|events$)`;
/** Zabbix gives these new numbers when a list is sent again, or a window is made again. */
const RENUMBERED = ["maintenanceid", "timeperiodid"];

/** Returns a function that reads every row written from now on, and how many each table has. */
async function watchDatabase(lab) {
  const [[since]] = await lab.sql("select txid_current()");
  const tables = await lab.sql(`select c.relname, a.attname from pg_index i
    join pg_class c on c.oid = i.indrelid and c.relnamespace = 'public'::regnamespace
    join pg_attribute a on a.attrelid = c.oid and a.attnum = i.indkey[0]
    where i.indisprimary and c.relname ~ '${CONFIGURATION}'`);
  const parts = tables.flatMap(([table, key]) => [
    `select '${table} ' || (to_jsonb(t) - '{${[key, ...RENUMBERED]}}'::text[])::text
      from ${table} t where xmin::text::bigint > ${since}`,
    `select '${table} ' || count(*) from ${table}`,
  ]);
  await lab.sql(`create view walked as ${parts.join(" union all ")}`);
  // A trigger's functions are renumbered whenever its expression is sent.
  return async () =>
    (await lab.sql("select * from walked")).map(([row]) => row.replace(/\{\d{4,}\}/g, "{}"));
}

function fragment(values, field, method) {
  if (values[field] === undefined) throw new Error(`walk-estate.ts lacks ${field} of ${method}`);
  return values[field].row ?? { [field]: values[field] };
}

/** `[label, params]` for each field of a method. */
function callsOf(samples, method, { key, fields }) {
  const [object, verb] = method.replace(/usermacro\.(\w+)global/, "globalmacro.$1").split(".");
  const own = samples[object];
  if (verb === "delete") return own.ids.map((id) => [method, [id]]);
  if (own[verb]) {
    const { subject, values } = own[verb];
    const others = fields.filter((field) => !(field in subject));
    return others.map((field) => [field, { ...subject, ...fragment(values, field, method) }]);
  }
  return [own, own.onTemplate ?? []].flat().flatMap(({ ids, base, values }) => {
    const starts = verb === "create" ? [base] : ids.map((id) => ({ [key]: id }));
    return fields
      .filter((field) => field !== key)
      .flatMap((field) =>
        starts.map((row) => [field, { ...row, ...fragment(values, field, method) }]),
      );
  });
}

/** What Zabbix itself does not take, so that nothing is applied. */
const NOT_TAKEN = [
  /^maintenance\.\w+ (triggers|event_names)$/,
  /^(trigger|graph)\.\w+ discover$/,
  /^(valuemap|usermacro)\.update hostid$/,
  // A template's trigger cannot depend on a host's.
  /^trigger\.\w+ dependencies$/,
];
const NOT_TAKEN_BEFORE_7 = /^(templategroup|proxygroup)\.|vendor_|lifetime|proxy_groupid|suppress_/;

eachLab("gate-walk", {}, (lab) => {
  test("whatever an agent may write, it can take back", async () => {
    const database = await watchDatabase(lab);
    const samples = await buildSamples(lab);
    // Or it would change triggers' and hosts' state meanwhile.
    await lab.stopDaemon("server");
    const me = user(lab);
    await using server = await me.mcp();
    const write = (operation, params) => server.call("zabbix_write", { operation, params });
    const approve = async ({ plan_id }) => {
      const { confirm } = (await server.call("zabbix_plan_status", { plan_id })).data;
      return me.cli(["approve", plan_id, "--yes", "--confirm", confirm]);
    };
    const promisesWholeUndo = async ({ plan_id }) => {
      const { data } = await server.call("zabbix_plan_status", { plan_id });
      // A suppression begins only when the server acts on it.
      return data.undoable && data.undo_note === undefined && data.scope !== "acknowledge";
    };
    let before = new Set(await database());
    const faults = [];
    const compare = async (label) => {
      const now = new Set(await database());
      const differing = [...now.symmetricDifference(before)];
      if (differing.length > 0) faults.push({ label, differing });
      before = now;
    };
    const seen = { waits: [], undone: [], refused: [] };

    async function walk(label, method, params) {
      let { data, error } = await write("api.call", { method, params });
      const waits = error?.code === "APPROVAL_REQUIRED";
      if (waits) seen.waits.push(label);
      if (waits && WALKS_ALL && (await promisesWholeUndo(error))) {
        ({ data } = await approve(error));
      } else if (error && !waits) seen.refused.push(`${label}: ${error.message}`);
      if (!data) return;
      if (data.undoable) {
        let undo = await write("undo", { plan_id: data.plan_id });
        if (waits && undo.error?.code === "APPROVAL_REQUIRED") undo = await approve(undo.error);
        if (undo.error) faults.push({ label, error: undo.error.message });
        if (!waits) seen.undone.push(label);
      } else expect(data.undo_note, label).toBe("it changes nothing");
      await compare(label);
    }

    // Undoing a delete gives a new id, so those come last.
    const isDelete = ([method]) => Number(method.includes(".delete"));
    for (const [method, rule] of [...WRITES, ...EXCEPTIONS].sort(
      (a, b) => isDelete(a) - isDelete(b),
    )) {
      const calls = callsOf(samples, method, rule);
      const isAbridged = method.endsWith(".create") && !WALKS_ALL;
      for (const [field, params] of isAbridged ? calls.slice(0, 1) : calls) {
        await walk(`${method} ${field}`, method, params);
      }
    }
    await compare("in the end");

    const isExpected = (line) =>
      NOT_TAKEN.some((pattern) => pattern.test(line.split(":")[0])) ||
      (!lab.atLeast("7.0") && NOT_TAKEN_BEFORE_7.test(line.split(":")[0]));
    expect([...faults, ...seen.refused.filter((line) => !isExpected(line))]).toEqual([]);
    expect(seen.undone).toContainValues([
      "host.update status",
      "item.update status",
      "trigger.update expression",
      "trigger.update recovery_mode",
      "usermacro.update value",
      "maintenance.update maintenance_type",
      "maintenance.delete maintenance.delete",
    ]);
    expect(seen.waits).toContainValues([
      "triggerprototype.delete triggerprototype.delete",
      "sla.delete sla.delete",
      "triggerprototype.update discover",
      "host.update proxyid",
    ]);
  }, 900_000);
});
