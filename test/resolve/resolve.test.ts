import { beforeAll, expect, test } from "bun:test";
import { profiled } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const NAME = "Backlog: over 900 on billing";
const HOST = "Billing API (blue) [eu]";
const start = Math.floor(Date.now() / 1000) - 7000;

/** As a Zabbix in India would print them. */
const stamp = (clock) => {
  const [date, time] = new Date((clock + 19_800) * 1000).toISOString().split(/[T.]/);
  return { date: date.replaceAll("-", "."), time };
};
const [began, ended, updated] = [stamp(start), stamp(start + 754), stamp(start + 125)];

const problem = ({ id }) =>
  `Problem: ${NAME}\nProblem started at ${began.time} on ${began.date}\nProblem name: ${NAME}\nHost: ${HOST}\nSeverity: High\nOperational data: 950\nOriginal problem ID: ${id}\n`;
const update = () =>
  `Updated problem in 2m 5s: ${NAME}\nAdmin commented problem at ${updated.date} ${updated.time}.\nsee ticket 1\n\nCurrent problem status is PROBLEM, age is 2m 5s, acknowledged: No.`;

const SHAPES = {
  email: problem,
  "email saved on Windows": (ids) => `\uFEFF${problem(ids).replaceAll("\n", "  \r\n")}`,
  recovery: ({ id }) =>
    `Resolved in 12m 34s: ${NAME}\nProblem has been resolved at ${ended.time} on ${ended.date}\nProblem name: ${NAME}\nProblem duration: 12m 34s\nHost: ${HOST}\nSeverity: High\nOriginal problem ID: ${id}`,
  update,
  "HTML email": ({ id }) =>
    `<b>Problem started</b> at ${began.time} on ${began.date}<br><b>Problem name:</b> ${NAME}<br><b>Host:</b> ${HOST}<br><b>Original problem ID:</b> ${id}<br>`,
  SMS: () => `High: ${NAME}\nHost: ${HOST}\n${began.date} ${began.time}`,
  "SMS recovery": () => `Resolved in 12m 34s: ${NAME}\nHost: ${HOST}\n${began.date} ${began.time}`,
  "SMS update": () => `Admin acknowledged problem in 2m 5s at ${updated.date} ${updated.time}`,
  Slack: () =>
    `Problem: ${NAME}\nHost\n${HOST} [198.51.100.7]\nEvent time\n${began.date} ${began.time}\nSeverity\nHigh\nOpen in Zabbix`,
  Teams: () =>
    `Problem: ${NAME}\nEvent time    ${began.time} ${began.date}\nHost    ${HOST} [198.51.100.7]\nSeverity    High\nEvent Info`,
  Discord: ({ id }) =>
    `PROBLEM: ${NAME}\nHost\n${HOST} [198.51.100.7]\nEvent time\n${began.time} ${began.date}\nEvent ID: ${id}`,
  PagerDuty: ({ id }) =>
    `Incident #4\nProblem: ${NAME}\nSource: ${HOST} : 198.51.100.7\nDedup key: ${id}`,
  link: ({ id, trigger, url }) =>
    `<${url}/tr_events.php?triggerid=${trigger}&amp;eventid=${id}|open>`,
  "acknowledge link": ({ id, url }) =>
    `${url}/zabbix.php?action=acknowledge.edit&eventids%5B0%5D=${id}`,
  "older default": ({ id }) =>
    `PROBLEM: ${NAME}\nTrigger status: PROBLEM\nItem values:\n1. Backlog (${HOST}:backlog): 950\nOriginal event ID: ${id}`,
  Chinese: ({ id }) =>
    `告警主机：billing\n告警时间：${began.date} ${began.time}\n事件 ID：${id}\u3000`,
  Russian: ({ id, trigger }) =>
    `Проблема: ${NAME}\nУзел: ${HOST}\nID триггера: ${trigger}\nID события: ${id}`,
  "ids in a subject": ({ id, trigger }) => `${trigger}#${id}#0120#0300#0001`,
  "the recovery's own id": ({ recovery }) => `Event ID: ${recovery}`,
  "cancelled escalation": (ids) => `NOTE: Escalation canceled: action disabled.\n${problem(ids)}`,
  "bare id": ({ id }) => id,
  "a question": ({ id }) => `what happened with event id ${id}?`,
  "a wrapped link": ({ id, url }) =>
    `https://scan.example.net/?url=${encodeURIComponent(`${url}/tr_events.php?eventid=${id}`)}&d=1`,
  "a form": ({ id }) => new URLSearchParams({ h: HOST, n: NAME, e: id, t: began.time }).toString(),
  "a quoted mail with broken lines": () =>
    `> Backlog: over 900\n> on billing at Billing API\n> (blue) [eu], ${began.date} ${began.time}`,
  "a cut title": () => `PROBLEM: Backlog: over 9...\n${HOST}\n${began.date} ${began.time}`,
  "a date with its day first": () =>
    `${NAME} BILLING ${began.date.split(".").reverse().join("/")} ${began.time}`,
};

eachLab("resolve", {}, (lab) => {
  const { cli, mcp } = product(lab);
  const resolve = (text) => cli("resolve -", { stdin: text });
  const ids = {};

  beforeAll(async () => {
    const triggers = [{ name: NAME, key: "backlog", severity: "high" }];
    const billing = await lab.createHost({ host: "billing", name: HOST, triggers });
    const twin = await lab.createHost({
      host: "twin",
      triggers: [...triggers, { name: "Fan failed", key: "fan" }],
    });
    await lab.create("service", {
      name: "Cooling",
      algorithm: 1,
      sortorder: 0,
      problem_tags: [{ tag: "unit", value: "fan" }],
    });
    await lab.rpc("trigger.update", {
      triggerid: twin.triggers["Fan failed"],
      tags: [{ tag: "unit", value: "fan" }],
    });
    const operations = [
      { operationtype: 0, opmessage: { default_msg: 1 }, opmessage_usr: [{ userid: "1" }] },
    ];
    await lab.create("action", {
      name: "Services raise events only for an action",
      eventsource: 4,
      esc_period: "1h",
      operations,
    });
    // The server reads services once a minute, and at its start.
    await lab.restartServer();
    await lab.send([
      ...[
        [1, 0],
        [0, 754],
        [1, 2000],
      ].map(([value, after]) => ({ host: "billing", key: "backlog", value, clock: start + after })),
      { host: "twin", key: "backlog", value: 1, clock: start + 3100 },
      { host: "twin", key: "fan", value: 1, clock: start + 400 },
    ]);
    const [id, recovery, again] = await lab.until(async () => {
      const found = await lab.rpc("event.get", { hostids: billing.hostid, sortfield: "eventid" });
      return found.length === 3 && found.map(({ eventid }) => eventid);
    }, "three events");
    const [other, sameName] = [
      await lab.problemOf(twin.triggers["Fan failed"]),
      await lab.problemOf(twin.triggers[NAME]),
    ];
    Object.assign(ids, {
      id,
      recovery,
      again,
      other,
      sameName,
      trigger: billing.triggers[NAME],
      hostid: billing.hostid,
      url: lab.url,
    });
  });

  test.each(Object.entries(SHAPES))("%s", async (_, shape) => {
    const { data } = await resolve(shape(ids));
    expect(data).toMatchObject({
      event: { eventid: ids.id, status: "resolved" },
      host: { host: "billing" },
    });
  });

  test("a tie gives candidates", async () => {
    const { data } = await resolve(`Problem: ${NAME}`);
    expect(data.event).toBeUndefined();
    expect(data.problems.map(({ eventid }) => eventid).sort()).toEqual(
      [ids.again, ids.sameName].sort(),
    );
  });

  test("a time that no event has does not settle on another occurrence", async () => {
    const { data } = await resolve(`High: ${NAME}\nHost: ${HOST}\n2021.05.05 10:00:07`);
    expect([data.event, data.problems.length]).toEqual([undefined, 1]);
  });

  test("a problem on another host, or of another name, is at most a candidate", async () => {
    await lab.createHost({ host: "twin2" });
    const fan = stamp(start + 400);
    const near = stamp(start + 440);
    for (const text of [
      "Problem: Fan failed\nHost: twin2",
      `Problem: Fan failed\nHost: twin2\nOriginal problem ID: ${ids.other}`,
      `High: Reactor leak\nHost: twin\n${fan.date} ${fan.time}`,
      `${near.date} ${near.time}`,
    ]) {
      const { data } = await resolve(text);
      expect([text, data.event]).toEqual([text, undefined]);
      expect(data.problems.map(({ eventid }) => eventid)).toContain(ids.other);
    }
  });

  test("an id that disagrees rules certainty out, and is said", async () => {
    const { data, warnings } = await resolve(problem({ id: ids.other }));
    expect(data.event).toBeUndefined();
    expect(data.problems[0].eventid).toBe(ids.id);
    expect(warnings.join()).toContain(`Event ${ids.other} does not fit the text`);
  });

  test("a host that this Zabbix does not know rules it out, with a label or without", async () => {
    for (const text of [
      "OK\nFan failed - mail (192.0.2.7)",
      "Fan failed\nmail",
      "Fan failed on twin-old",
      `{"machine":"mail","eventid":"${ids.other}","what":"Reactor leak"}`,
      `事件ID:${ids.other} 设备:mail 内容:磁盘已满`,
    ])
      expect((await resolve(text)).data?.event, text).toBeUndefined();
  });

  test("a link to another Zabbix is said, with the profile that fits", async () => {
    const link = `https://other.example/zabbix/tr_events.php?triggerid=${ids.trigger}&eventid=${ids.id}`;
    const { data, warnings } = await resolve(link);
    expect(data).toMatchObject({ problems: [{ eventid: ids.id }] });
    expect(warnings.join()).toContain("links to other.example/zabbix");
    expect((await resolve(`${problem(ids)}${link}`)).data.event.eventid).toBe(ids.id);

    const both = profiled(lab, { here: "", oslo: 'url = "https://other.example/zabbix"' });
    const error = await both.refused(["resolve", link], "NOT_FOUND");
    expect(error.suggestion).toContain("--profile oslo");
  });

  test("it takes few round trips, and a long paste no more calls than a short one", async () => {
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    const cost = async (text) => {
      proxy.reset();
      const { data } = await server.call("zabbix_resolve", { text });
      return { eventid: data?.event?.eventid, waves: proxy.waves, calls: proxy.calls.length };
    };
    await cost(ids.id);
    const withId = `Problem: Fan failed\nHost: twin\nOriginal problem ID: ${ids.other}`;
    expect(await cost(withId)).toMatchObject({ eventid: ids.other, waves: 1 });
    expect(await cost("Fan failed - twin")).toMatchObject({ eventid: ids.other, waves: 2 });
    const log = Array.from(
      { length: 1200 },
      (_, n) => `${began.date} 10:${10 + (n % 50)}:07 node${n} got ${n + 5000} of it`,
    );
    const long = await cost([withId, ...log].join("\n"));
    expect(long.calls).toBeLessThan(40);
  });

  test("an update is traced to the occurrence that was updated, not to the one that is open", async () => {
    await lab.rpc("event.acknowledge", { eventids: ids.id, action: 4, message: "noted" });
    const [[clock]] = await lab.sql(`select clock from acknowledges where eventid = ${ids.id}`);
    const at = `${stamp(Number(clock)).date} ${stamp(Number(clock)).time}`;
    const body = `Admin commented problem at ${at}.\nnoted\n\nCurrent problem status is PROBLEM, acknowledged: No.`;
    const sentLate = Number(clock) - start + 8;
    for (const text of [
      `Updated problem: ${NAME}\n${body}`,
      `${NAME}\n${body}`,
      `Admin commented problem in ${sentLate}s at ${at}`,
    ])
      expect([text, (await resolve(text)).data.event?.eventid]).toEqual([text, ids.id]);
  });

  test("several notifications, a host link and a bare name", async () => {
    const both = await resolve(
      `${problem(ids)}\nProblem: Fan failed\nHost: twin\nOriginal problem ID: ${ids.other}`,
    );
    expect(both.data.problems.map(({ eventid }) => eventid)).toEqual([ids.id, ids.other]);
    expect(
      (await resolve(`${lab.url}/zabbix.php?action=problem.view&hostids[]=${ids.hostid}`)).data
        .problems,
    ).toMatchObject([{ eventid: ids.again }]);
    await using server = await mcp();
    expect((await server.call("zabbix_resolve", { text: "fan failed" })).data.event.eventid).toBe(
      ids.other,
    );
  });

  test("a service problem is found, and called one", async () => {
    const [[id]] = await lab.until(
      () => lab.sql("select eventid from events where source = 4 and value = 1"),
      "the service event",
    );
    const [{ name }] = await lab.rpc("event.get", { eventids: id, source: 4, object: 6 });
    const { data } = await resolve(
      `Service "Cooling" problem: ${name}\nService: Cooling\nOriginal problem ID: ${id}`,
    );
    expect(data.event).toMatchObject({ eventid: id, source: "service" });
  });

  test("what is no problem is said to be none", async () => {
    expect(await resolve("Autoregistration: web-17")).toMatchObject({
      data: { problems: [] },
      warnings: [expect.stringContaining("not about a problem")],
    });
    expect(
      await resolve("Problem: Reactor leak\nHost: elsewhere\nOriginal problem ID: 777777"),
    ).toMatchObject({
      code: 5,
    });
    expect(
      (await resolve(`Problem: Reactor leak\nHost: elsewhere\nOriginal problem ID: ${ids.other}`))
        .data?.event,
    ).toBeUndefined();
    const huge = "18446744073709551615";
    for (const text of [
      "k",
      `Counter stuck at ${huge}`,
      `tr_events.php?triggerid=${huge}`,
      "High: Leak\n2999.01.01 00:00:00",
    ])
      expect([text, (await resolve(text)).error?.code]).toEqual([text, "NOT_FOUND"]);
    expect((await resolve("x".repeat(70_000))).error.code).toBe("INVALID_ARGUMENTS");
  });

  test("a host is not taken for one whose name is a word of its own", async () => {
    const triggers = [{ name: "Fan failed", key: "fan" }];
    const name = '🌀 Hall "B" | twin';
    const hall = await lab.createHost({ host: "hall-b", name, triggers });
    await lab.send([{ host: "hall-b", key: "fan", value: 1 }]);
    const eventid = await lab.problemOf(hall.triggers["Fan failed"]);
    for (const text of [name, name.toUpperCase()])
      expect((await resolve(`Fan failed - ${text}`)).data.event?.eventid, text).toBe(eventid);
  });

  test("of a problem's hosts, the one that the text names is given", async () => {
    await lab.createHost({ host: "pump-a", items: [{ key: "flow" }] });
    const expression = "last(/pump-a/flow)+last(//flow)>0";
    const { triggers } = await lab.createHost({
      host: "pump-b",
      name: "Pump № 2",
      items: [{ key: "flow" }],
      triggers: [{ name: "Both pumps run", expression }],
    });
    await lab.send(["pump-a", "pump-b"].map((host) => ({ host, key: "flow", value: 1 })));
    const eventid = await lab.problemOf(triggers["Both pumps run"]);
    const { data } = await resolve(`Both pumps run\nHost: Pump № 2\nEvent ID: ${eventid}`);
    expect(data.host.host).toBe("pump-b");
  });
});
