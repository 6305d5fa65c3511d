import { expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { newerZabbix, startProxy } from "../support/proxy.ts";

const pluck = (rows, key) => rows.map((row) => row[key]);
const hostsOf = (rows) => rows.flatMap((row) => row.hosts).sort();

/** The names in the rows of the web UI's Problems page, with suppressed problems shown. */
async function problemsInWebUi(lab) {
  const body = new URLSearchParams({ name: "Admin", password: "zabbix", enter: "Sign in" });
  const signIn = await fetch(`${lab.url}/index.php`, { method: "POST", body, redirect: "manual" });
  const cookie = signIn.headers.getSetCookie().at(-1).split(";")[0];
  const url = `${lab.url}/zabbix.php?action=problem.view.csv&show=3&show_suppressed=1&show_symptoms=1&filter_set=1`;
  return (await (await fetch(url, { headers: { cookie } })).text()).trim().split("\n").slice(1);
}

eachLab("problems-reads", { seed: "small", pollers: true }, (lab) => {
  const { cli, data } = product(lab);
  const eventOf = async (search) =>
    (await data(["problems", "list", "--search", search]))[0].eventid;

  test("problems are worst first, and as many as the web UI lists", async () => {
    const { data: rows, meta, warnings } = await cli("problems list");
    expect(pluck(rows, "name").slice(0, 3)).toEqual([
      "Switch is down",
      "Nginx is down",
      "Replication lag is over 5 minutes",
    ]);
    expect(meta).toMatchObject({
      total: 10,
      returned: 10,
      truncated: false,
      next_cursor: "",
      partial: false,
    });
    expect(await problemsInWebUi(lab)).toHaveLength(10);
    expect(warnings.join()).toMatch(
      /2 problems depending on a firing trigger and 1 problem of disabled/,
    );
    expect(rows.find(({ hosts }) => hosts[0] === "staging1").suppressed_by).toEqual([
      "Staging rebuild",
    ]);
    expect(rows.at(-1)).toMatchObject({ name: "No backup for two days", severity: "information" });
  });

  test.each([
    ["--severity high", ["Orders replica", "switch-riga", "web2"]],
    ["--severity 5", ["switch-riga"]],
    ["--host web1", ["web1"]],
    ["--host web*", ["web1", "web10", "web2", "web2"]],
    ["--group Databases --unacknowledged", ["Orders replica"]],
    ["--group eu/frank", ["Orders replica", "web10"]],
    ["--group EU --search time", ["web1", "web10", "web2"]],
    ["--tag scope=capacity", ["Orders database", "staging1"]],
    ["--tag scope=capacity --exclude-suppressed", ["Orders database"]],
    ["--tag scope:capacity --tag service", ["Orders database"]],
    ["--since 30m --severity high", ["switch-riga", "web2"]],
  ])("problems list %s", async (flags, hosts) => {
    expect(hostsOf(await data(`problems list ${flags}`))).toEqual(hosts);
  });

  test("pages join up into the whole list", async () => {
    const seen = [];
    let cursor = "";
    do {
      const { data: rows, meta } = await cli([
        "problems",
        "list",
        "--limit",
        "4",
        "--cursor",
        cursor,
      ]);
      seen.push(...rows);
      cursor = meta.next_cursor;
      expect(meta.truncated_reason).toBe(cursor ? "row_limit" : undefined);
    } while (cursor);
    expect(seen).toEqual(await data("problems list"));
  });

  test("a problem shows its threshold, where that came from, and both values", async () => {
    const problem = await data(`problems get ${await eventOf("/data")}`);
    expect(problem).toMatchObject({
      status: "open",
      acknowledged: true,
      expression: "last(/db1/vfs.fs.size[/data,pused])>80",
      thresholds: [
        { macro: '{$DISK.PUSED.MAX:"/data"}', value: "80", origin: "template Linux by trapper" },
      ],
      values: [{ when_fired: { value: "80.04 %" }, now: { value: "82 %" } }],
      notes: [{ user: "Admin", operations: ["ack", "message"] }],
      fired_last_7d: 1,
    });
    expect(problem.url).toStartWith(`${lab.url}/tr_events.php?`);
    expect((await data(`problems get ${await eventOf("CPU")}`)).thresholds[0]).toMatchObject({
      value: "75",
      origin: "host",
    });
  });

  test("a problem takes two requests, and one after a list has named it", async () => {
    const [first, second] = [await eventOf("/data"), await eventOf("CPU")];
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    await server.call("zabbix_problems", { search: "CPU" });
    const requestsFor = async (event) => {
      proxy.reset();
      const { data } = await server.call("zabbix_problem", { event });
      expect(data.next).toContain("zabbix_metrics_changed");
      return proxy.requests;
    };
    expect({ unseen: await requestsFor(first), listed: await requestsFor(second) }).toEqual({
      unseen: 2,
      listed: 1,
    });
  });

  test("resolved problems are those that ended in the time given", async () => {
    const ended = (seconds) =>
      lab.sql(`select p.eventid from event_recovery p join events r on r.eventid = p.r_eventid
        where r.source = 0 and r.clock > extract(epoch from now()) - ${seconds}`);
    const rows = await data("problems list --resolved");
    expect(pluck(rows, "eventid").sort()).toEqual((await ended(86_400)).flat().sort());
    const recent = await data("problems list --resolved --since 100m --host web10 --search nginx");
    expect(recent.length).toBeWithin(1, 6);
    expect(recent[0]).toMatchObject({
      status: "resolved",
      hosts: ["web10"],
      name: "Nginx is down",
    });
    const { started, resolved, duration_seconds } = recent[0];
    expect(Date.parse(resolved) - Date.parse(started)).toBe(duration_seconds * 1000);
    expect(await data("problems list --resolved --severity disaster")).toEqual([]);
  });

  test("a trigger's link, description and operational data are filled in", async () => {
    const { triggers } = await lab.createHost({
      host: "queue9",
      name: "Queue nine",
      agent: "up",
      macros: { "{$WIKI}": "https://wiki.example.com" },
      items: [{ key: "depth", units: "jobs" }],
      triggers: [{ name: "Deep", key: "depth" }],
    });
    await lab.rpc("trigger.update", {
      triggerid: triggers.Deep,
      url: "{$WIKI}/hosts/{HOST.CONN}?event={EVENT.ID}&key=hunter2",
      comments: "{HOST.NAME} had {ITEM.VALUE}",
      opdata: "Now {ITEM.LASTVALUE1}",
    });
    await lab.send([7, 9].map((value) => ({ host: "queue9", key: "depth", value })));
    const eventid = await lab.problemOf(triggers.Deep);
    await lab.until(
      () =>
        lab.sql(
          "select 1 from history where value = 9 and clock > extract(epoch from now()) - 60 union select 1 from history_uint where value = 9",
        ),
      "the second value",
    );
    expect(await data(`problems get ${eventid}`)).toMatchObject({
      trigger_url: `https://wiki.example.com/hosts/127.0.0.1?event=${eventid}&key=***`,
      description: "Queue nine had 7 jobs",
      operational_data: "Now 9 jobs",
    });
  });

  test("a problem that opens between two calls is not taken for a hidden one", async () => {
    const { triggers } = await lab.createHost({
      host: "sudden",
      triggers: [{ name: "Sudden", key: "fault" }],
    });
    await lab.send([{ host: "sudden", key: "fault", value: 1 }]);
    const eventid = await lab.problemOf(triggers.Sudden);
    const onReply = (reply, { params }) => {
      if (params.monitored && params.filter?.value)
        reply.result = reply.result.filter(({ triggerid }) => triggerid !== triggers.Sudden);
    };
    await using proxy = await startProxy(lab, { onReply });
    const listed = await product({ url: proxy.url, token: lab.token }).data("problems list");
    expect(pluck(listed, "eventid")).toContain(eventid);
  });

  test("a macro that holds more than a link's site stays a reference", async () => {
    const { triggers } = await lab.createHost({
      host: "hooked",
      macros: {
        "{$PATH}": "https://hooks.example.com/services/hunter2",
        "{$QUERY}": "https://hooks.example.com?hunter2",
        "{$LOGIN}": "https://hunter2@hooks.example.com",
      },
      triggers: [{ name: "Hooked", key: "hook" }],
    });
    await lab.send([{ host: "hooked", key: "hook", value: 1 }]);
    const eventid = await lab.problemOf(triggers.Hooked);
    for (const url of ["{$PATH}/disk", "{$QUERY}", "{$LOGIN}/disk"]) {
      await lab.rpc("trigger.update", { triggerid: triggers.Hooked, url });
      expect((await data(`problems get ${eventid}`)).trigger_url).toBe(url);
    }
  });

  test("a web scenario's problem names the step that failed, and its error", async () => {
    const { hostid } = await lab.createHost({ host: "shop" });
    const step = (no, name, path) => ({ no, name, url: `${lab.url}/${path}`, status_codes: "200" });
    const steps = [
      step(1, "Status", "basic_status"),
      step(2, "Cart", "nowhere.php"),
      step(3, "Pay", ""),
    ];
    await lab.create("httptest", { hostid, name: "Shop", delay: "3s", steps });
    const triggerid = await lab.create("trigger", {
      description: "Shop is failing",
      expression: "last(/shop/web.test.fail[Shop])<>0",
    });
    await lab.reloadConfig();
    const problem = await data(`problems get ${await lab.problemOf(triggerid)}`);
    expect(problem.values[0].when_fired.value).toBe("2 (Cart)");
    expect(problem.web_scenarios).toEqual([
      { scenario: "Shop", step_number: 2, step: "Cart", error: expect.stringContaining("404") },
    ]);
  }, 120_000);

  if (lab.atLeast("7.0"))
    test("what 8.0 does to a problem by itself is not put down to a person", async () => {
      await using proxy = await newerZabbix(lab, "8.0.0");
      const eventid = await eventOf("Switch is down");
      proxy.hooks.zabbix8.suppressByRule(eventid, "Quiet hours");
      const newer = product({ url: proxy.url, token: lab.token });
      const rule = "event processing rule 'Quiet hours'";
      expect(await newer.data(`problems get ${eventid}`)).toMatchObject({
        suppressed_by: [rule],
        notes: [{ user: rule }],
      });
      const { entries } = await newer.data("timeline --host switch-riga --kind update");
      expect(entries).toMatchObject([{ user: rule }]);
    });
});
