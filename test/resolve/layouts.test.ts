// The real server renders each layout for hosts that share a trigger's name and fire in the same
// seconds, an exact hour apart, with values that are other events' ids.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { PROBLEM, RECOVERY, UPDATE } from "./layouts.ts";

const TRIGGER = "Queue is too long";
const HOSTS = [
  { host: "mail", name: "mail", ip: "192.0.2.7" },
  { host: "mail-2", name: "Mail relay (Oslo), rack 4", ip: "192.0.2.71" },
];
/** Seconds after the first firing, at which the triggers fire, recover, and so on. */
const CHANGES = [0, 61, 3600, 3725, 3726];

const operationsFor = (layouts, userid) =>
  Object.entries(layouts).map(([title, [subject, message]]) => ({
    operationtype: 0,
    opmessage: { default_msg: 0, subject: `${title}~${subject}`, message },
    opmessage_usr: [{ userid }],
  }));

async function createEstate(lab) {
  await lab.rpc("usermacro.createglobal", { macro: "{$ZABBIX.URL}", value: "https://z.example" });
  await lab.createHost({ host: "spare" });
  for (const { ip, ...names } of HOSTS) {
    const dns = `${names.host}.example.org`;
    await lab.createHost({
      ...names,
      interfaces: [{ type: 1, main: 1, useip: 1, ip, dns, port: "10050" }],
      items: [{ key: "queue", valueType: "unsigned" }],
      triggers: [{ name: TRIGGER, event_name: `${TRIGGER} (over 0 for 5m)`, key: "queue" }],
    });
  }
  // A disabled media type sends nothing, and its messages are still rendered and kept.
  const mediatypeid = await lab.createScriptMedia("Nowhere", "exit 0", { status: 1 });
  const medias = [{ mediatypeid, sendto: "nobody" }];
  const { userid } = await lab.createUser({ username: "reader", rights: { Lab: "read" }, medias });
  await lab.create("action", {
    name: "Every layout",
    eventsource: 0,
    esc_period: "1h",
    operations: operationsFor(PROBLEM, userid),
    recovery_operations: operationsFor(RECOVERY, userid),
    update_operations: operationsFor(UPDATE, userid),
  });
}

async function fire(lab) {
  const start = Math.floor(Date.now() / 1000) - 5000;
  let expected = 0;
  const rendered = (layouts, events) => {
    expected += Object.keys(layouts).length * events;
    const count = async () => Number(await lab.rpc("alert.get", { countOutput: true }));
    return lab.until(async () => (await count()) >= expected, "the messages");
  };
  const problems = () => lab.rpc("event.get", { value: 1, sortfield: "eventid" });
  for (const [turn, after] of CHANGES.entries()) {
    const isProblem = turn % 2 === 0;
    const [earlier] = await problems();
    const value = isProblem ? (earlier?.eventid ?? 950) : 0;
    await lab.send(HOSTS.map(({ host }) => ({ host, key: "queue", value, clock: start + after })));
    await rendered(isProblem ? PROBLEM : RECOVERY, HOSTS.length);
  }
  const [first, ...later] = await problems();
  const link = `https://z.example/tr_events.php?triggerid=${first.objectid}&eventid=${first.eventid}`;
  const message = `Same as Event ID: ${first.eventid} see ${link}`;
  await lab.rpc("event.acknowledge", { eventids: later.at(-1).eventid, action: 4, message });
  await rendered(UPDATE, 1);
}

eachLab("resolve-layouts", {}, (lab) => {
  let [server, alerts] = [];
  beforeAll(async () => {
    await createEstate(lab);
    await fire(lab);
    alerts = await lab.rpc("alert.get", { output: "extend" });
    server = await product(lab).mcp();
  }, 240_000);
  afterAll(() => server?.client.close());

  test.each(Object.keys({ ...PROBLEM, ...RECOVERY, ...UPDATE }))("%s", async (title) => {
    const sent = alerts.filter(({ subject }) => subject.startsWith(`${title}~`));
    expect(sent.length).toBeGreaterThan(0);
    // Each layout is tried on a half of its events, unless EVERY_LAYOUT asks for all.
    const isTried = (_, index) =>
      process.env.EVERY_LAYOUT || (index + title.length) % 2 === 0 || sent.length === 1;
    for (const { subject, message, eventid, p_eventid } of sent.filter(isTried)) {
      const text = `${subject.slice(title.length + 1)}\n${message}`;
      const meant = p_eventid === "0" ? eventid : p_eventid;
      const reply = await server.call("zabbix_resolve", { text });
      const said = `${text}\n${JSON.stringify(reply)}`;
      if (!title.startsWith("vague") || reply.data.event) {
        expect(reply.data?.event?.eventid, said).toBe(meant);
      } else if (title !== "vague, with no host") {
        expect(
          reply.data.problems.map(({ eventid }) => eventid),
          said,
        ).toContain(meant);
      }
    }
  });
});
