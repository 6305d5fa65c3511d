import { beforeAll, describe, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";
import { DAY, flood, HOUR, MARKER, seedEstate } from "./seed.ts";

const iso = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");

/** The "Ok" percentage that Zabbix's own availability report gives a host's trigger. */
async function zabbixReport(lab, hostid, trigger, { from, to }) {
  const login = await fetch(`${lab.url}/index.php`, {
    method: "POST",
    body: new URLSearchParams({ name: "Admin", password: "zabbix", enter: "Sign in" }),
    redirect: "manual",
  });
  const cookie = login.headers.getSetCookie().at(-1).split(";")[0];
  const wall = (seconds) => iso(seconds).slice(0, 19).replace("T", " ");
  const query = new URLSearchParams({
    mode: "0",
    filter_set: "1",
    "filter_hostids[]": hostid,
    from: wall(from),
    to: wall(to),
  });
  const page = await (await fetch(`${lab.url}/report2.php?${query}`, { headers: { cookie } })).text();
  const [row] = new RegExp(`>${trigger}</a>.*?</tr>`, "s").exec(page);
  const share = (colour) => new RegExp(`class="${colour}">([\\d.]+)%`).exec(row)?.[1];
  // The page leaves a share of 0 blank.
  return Number(share("green") ?? 100 - share("red"));
}

eachLab("estate", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;
  let window;
  const as = (role) => product({ url: lab.url, token: seeded.tokens[role] });
  const ago = (hours) => seeded.now - hours * HOUR;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    window = `--from ${ago(10)} --to ${ago(2)}`;
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  describe("triage", () => {
    const incidentsOf = async (group, who = zabbix) => (await who.data(["triage", "--group", group])).incidents;

    test.each(["", "--severity high", "--group EU", "--group EU --severity average"])(
      "counts what problems list does: %p",
      async (filter) => {
        const [{ counts, incidents, more }, list] = await Promise.all([
          zabbix.data(`triage ${filter}`),
          zabbix.cli(`problems list ${filter}`),
        ]);
        expect(counts.total).toBe(list.meta.total);
        for (const [severity, { length }] of Map.groupBy(list.data, (row) => row.severity))
          expect(counts[severity]).toBe(length);
        const folded = incidents.reduce((total, { problems }) => total + problems, more?.problems ?? 0);
        expect(folded).toBe(counts.total + counts.hidden);
      },
    );

    test("a firing trigger leads with the dependents that it hides, whatever their severity", async () => {
      const { incidents } = await zabbix.data("triage --severity disaster");
      expect(incidents[0]).toMatchObject({ kind: "dependency", title: "Switch is down", problems: 3, hidden: 2 });
      expect(incidents[0].url).toStartWith(`${lab.url}/tr_events.php?triggerid=`);
      const { name } = await zabbix.data(incidents[0].next.split(" ").slice(1));
      expect(name).toBe("Switch is down");
    });

    test("problems hidden from outside the group are not mistaken for calm", async () => {
      const groupid = await lab.groupId("Access points");
      await lab.rpc("hostgroup.massadd", { groups: [{ groupid }], hosts: [{ hostid: await lab.hostId("ap-riga-1") }] });
      const { counts, incidents } = await zabbix.data(["triage", "--group", "Access points"]);
      expect(counts).toMatchObject({ total: 0, hidden: 1 });
      expect(incidents[0].evidence).toContain("'Switch is down' on switch-riga");
    });

    test("one template's trigger is one incident, also through nested templates and discovery", async () => {
      expect(await incidentsOf("Web servers")).toContainEqual(
        expect.objectContaining({ kind: "template", title: "System time is out of sync", problems: 3 }),
      );
      expect(await incidentsOf("Switches")).toMatchObject([
        { kind: "template", problems: 2, evidence: expect.stringContaining("'Ports'") },
      ]);
    });

    test("a cause takes its symptoms, and unlinked problems stay apart", async () => {
      const found = (await incidentsOf("Apps")).map(({ kind, title, problems }) => [kind, title, problems]);
      const apart = [
        ["single", "Queue is stuck", 1],
        ["single", "Orders are late", 1],
      ];
      expect(found).toEqual(lab.atLeast("6.4") ? [["cause", "Queue is stuck", 2]] : apart);
    });

    test("a dead proxy takes its hosts' problems", async () => {
      expect(await incidentsOf("Tills")).toMatchObject([
        { kind: "proxy", title: "Proxy proxy-tills is not reporting", problems: 2 },
      ]);
    });

    test("blind spots name the forgotten maintenance and not the short one", async () => {
      const { blind_spots } = await zabbix.data("triage");
      expect(blind_spots).toMatchObject([
        { kind: "dead_proxy", hosts: 2, message: expect.stringContaining("proxy-tallinn") },
        { kind: "dead_proxy", hosts: 1 },
        { kind: "unreachable", hosts: 1, message: expect.stringContaining("mail1") },
        {
          kind: "maintenance",
          problems: 1,
          message: expect.stringMatching(/'Move to new rack' began 20d.*worst: high/),
        },
        { kind: "maintenance", hosts: 1, message: expect.stringContaining("stops data collection on 1 host") },
        { kind: "failed_notifications", notifications: 1, next: expect.stringContaining(seeded.events.cause) },
      ]);
      expect((await zabbix.data("triage --group Uptime")).blind_spots).toEqual([]);
    });

    test("what cannot be read is null, not calm", async () => {
      await using proxy = await startProxy(lab, {
        onCall: ({ method }) => (method === "alert.get" ? rpcError("No permissions") : undefined),
      });
      const { data, meta } = await product({ url: proxy.url, token: lab.token }).cli("triage --group Uptime");
      expect([data.blind_spots, meta.partial, data.counts.total]).toEqual([null, true, 1]);
    });

    test("the page fits a narrow terminal, except for commands", async () => {
      const { text, screen } = await zabbix.terminal("triage", { columns: 60 });
      expect(screen).toContain(`]8;;${lab.url}/tr_events.php`);
      expect(text).toMatch(/disaster +Switch is down\n/);
      expect(text.split("\n").filter((line) => line.length > 60 && !line.includes("→"))).toEqual([]);
    });
  });

  describe("timeline", () => {
    const outline = ({ entries }) =>
      entries.map(({ time, kind, name }) => [(seeded.now - Date.parse(time) / 1000) / HOUR, kind, name]);
    const changes = async (args) =>
      (await zabbix.data(`timeline --limit 500 ${args}`)).entries.filter(({ action }) => action === "updated");

    test("merges problems, notes and maintenance in order", async () => {
      const data = await zabbix.data(`timeline --host up1 ${window}`);
      expect(outline(data)).toEqual([
        [9, "resolved", "Service A"],
        [8, "problem", "Slow"],
        [7, "resolved", "Slow"],
        [6, "maintenance_start", "Patching"],
        [6, "problem", "Service A"],
        [5.5, "problem", "Service B"],
        [5, "resolved", "Service A"],
        [5, "maintenance_end", "Patching"],
        [4.5, "resolved", "Service B"],
        [3, "problem", "Service B"],
        [17 / 6, "update", "Service B"],
      ]);
      expect(data.entries.at(-1)).toMatchObject({
        user: "Admin",
        operations: ["ack", "message"],
        message: "Failing over.",
      });
      expect(data.summary).toEqual({ opened: 4, resolved: 4, open_throughout: 0, updates: 1, changes: 0 });
      const first = await zabbix.cli(`timeline --host up1 ${window} --limit 4`);
      const rest = await zabbix.data(`timeline --host up1 ${window} --cursor ${first.meta.next_cursor}`);
      expect([...first.data.entries, ...rest.entries]).toEqual(data.entries);
    });

    test("around an event, it covers that event's host", async () => {
      const data = await zabbix.data(`timeline --event ${seeded.events.serviceB}`);
      expect([data.from, data.to]).toEqual([iso(ago(4)), iso(ago(2))]);
      expect(outline(data).map(([, kind]) => kind)).toEqual(["problem", "update"]);
    });

    test("flapping is one line", async () => {
      const { entries } = await zabbix.data("timeline --host web10");
      expect(entries.filter(({ name, kind }) => name === "Nginx is down" && kind !== "change")).toMatchObject([
        { kind: "flapping", count: 6 },
      ]);
    });

    test("says who changed what, on the host and its templates only", async () => {
      const own = await changes("--host up3");
      expect(own).toContainEqual(
        expect.objectContaining({
          user: "Admin",
          resource: "trigger",
          changes: [{ field: "priority", before: "high", after: "disaster" }],
        }),
      );
      expect(own.flatMap((entry) => entry.changes)).toContainEqual({ field: "threshold", before: ">5", after: ">9" });
      expect(own.map(({ resource }) => resource)).not.toContain("template");
      const inherited = await changes("--host sw1");
      expect(inherited.flatMap((entry) => entry.changes)).toContainEqual({
        field: "{$PORT.MAX}",
        before: "10",
        after: "20",
      });
      expect(inherited.map(({ name }) => name)).not.toContain("Service A");
    });

    test("no secret of the audit log gets out", async () => {
      const stored = await lab.sql(`select 1 from auditlog where details like '%${MARKER}%'`);
      expect(stored.length).toBeGreaterThan(4);
      const { stdout, stderr, meta } = await zabbix.cli("timeline --limit 500 --debug");
      expect(meta.truncated).toBe(false);
      expect(stdout + stderr).not.toMatch(new RegExp(`${MARKER}|73914628`));
    });
  });

  describe("metrics top", () => {
    const top = async (search, args = "") => {
      const { data, warnings, meta } = await zabbix.cli([
        "metrics",
        "top",
        search,
        ...`--group Metrics ${args}`.trim().split(" "),
      ]);
      return { data, meta, ranks: data.map(({ host, value }) => [host, value]), said: warnings.join(" ") };
    };

    test("ranks last values, and never takes a missing one for 0", async () => {
      const { ranks, said } = await top("Volume fill", "--ascending");
      expect(ranks).toEqual([
        ["m2", 40],
        ["m1", 80],
        ["m3", 90],
      ]);
      expect(said).toContain("1 item with no value");
      expect((await top("Volume fill", "--last 3d --below 50")).ranks).toEqual([
        ["m2", 40],
        ["m4", 10],
      ]);
      expect(await top("Volume fill", "--limit 1 --above 50")).toMatchObject({
        ranks: [["m3", 90]],
        meta: { total: 2 },
      });
    });

    test("does not mix units", async () => {
      const { data, said } = await top("Volume", "--units B --above 400G");
      expect(data).toMatchObject([{ host: "m1", value: 5e11, units: "B" }]);
      expect(said).not.toContain("Others match");
      const mixed = await top("Volume");
      expect(new Set(mixed.data.map(({ units }) => units))).toEqual(new Set(["%"]));
      expect(mixed.said).toContain("4 in B");
    });

    test("a loose search ranks one metric, and a pattern all that it matches", async () => {
      const loose = await zabbix.cli("metrics top cpu* --group Gaps");
      expect([loose.data.length, loose.warnings]).toEqual([2, [expect.stringContaining("2 metrics")]]);
      const { data, warnings } = await zabbix.cli("metrics top CPU --group Gaps");
      expect(data).toMatchObject([{ name: "CPU utilization", value: 10 }]);
      expect(warnings).toEqual([expect.stringContaining("'CPU idle time'")]);
    });

    test("an hour without a trend is read from history", async () => {
      expect(await zabbix.data("metrics top cpu --group Gaps --by max --last 24h")).toMatchObject([{ value: 99 }]);
      const [{ previous, current }] = await zabbix.data("metrics top cpu --group Gaps --by change --last 24h");
      expect(previous).toBe(10);
      expect(current).toBeWithin(10.06, 10.08);
    });

    test("a forecast looks further back for a daily check, unless it is given a window", async () => {
      const command = "metrics top archive --group Gaps --by time-to-full";
      expect(await zabbix.data(command)).toMatchObject([{ per_day: 1, data_from: iso(seeded.now - 20 * DAY) }]);
      expect(await zabbix.data(`${command} --last 4d`)).toEqual([]);
    });

    test("averages, maxima and change", async () => {
      expect((await top("load", "--by avg")).ranks).toEqual([
        ["m1", 30],
        ["m2", 25],
      ]);
      expect((await top("load", "--by max")).ranks).toEqual([
        ["m2", 45],
        ["m1", 30],
      ]);
      const { data, meta } = await top("load", "--by change");
      expect(data).toMatchObject([
        { host: "m1", value: 20, previous: 10, current: 30, change_percent: 200 },
        { host: "m2", value: -25 },
      ]);
      expect(Date.parse(meta.window.to) - Date.parse(meta.window.from)).toBe(HOUR * 1000);
    });

    test("finds a peak in trends, and in more history than one request holds", async () => {
      expect((await top("Volume fill", "--by max --last 7d")).ranks[0]).toEqual(["m1", 100]);
      expect((await top("load", "--by max --last 7d")).data[0]).toMatchObject({
        host: "m3",
        value: 777,
        data_from: iso(seeded.now - 200_000),
      });
      expect((await top("load", "--by avg --last 7d")).ranks.at(-1)).toEqual(["m3", 1.00408]);
    });

    test("forecasts past an outlier and a clean-up, and declines the rest", async () => {
      const days = ({ data }) => data.map(({ host, seconds_to_full }) => [host, Math.round(seconds_to_full / DAY)]);
      const found = await top("Volume fill", "--by time-to-full");
      expect(days(found)).toEqual([
        ["m1", 10],
        ["m2", 20],
      ]);
      expect(found.data[1]).toMatchObject({ value: 40, per_day: 3, fit: { quality: "good", cleanups: 1 } });
      expect(found.said).toMatch(/1 item not filling up; 1 item with too little data/);
      expect(days(await top("Volume fill", "--by time-to-full --below 2w"))).toEqual([["m1", 10]]);
      expect(days(await top("Volume bytes", "--by time-to-full"))).toEqual([["m1", 5]]);
    });

    test.each([
      ["metrics top load --group Metrics --by time-to-full", 2, /nothing says when/],
      ["metrics top load --group Metrics --above lots", 2, /not a number/],
      ["metrics top load --by avg --last 500d", 2, /the longest is 400d/],
      ["metrics top no-such-item", 5, /no monitored item/],
    ])("refuses %s", async (command, exit, message) => {
      const { code, error } = await zabbix.cli(command);
      expect([code, error.message]).toEqual([exit, expect.stringMatching(message)]);
      expect(error.suggestion).toBeString();
    });
  });

  describe("report", () => {
    test("availability counts overlaps once, and problems that began earlier or are still open", async () => {
      const { rows, summary, ...terms } = await zabbix.data(`report availability --group Uptime ${window}`);
      expect(terms).toMatchObject({ severities: ["high", "disaster"], maintenance: "counted", from: iso(ago(10)) });
      expect(rows).toMatchObject([
        {
          host: "up1",
          uptime_percent: 56.25,
          outages: 3,
          mttr_seconds: 2.25 * HOUR,
          down_in_maintenance_seconds: HOUR,
          down_at_end: true,
        },
        { host: "up2", uptime_percent: 70.625, outages: 3, down_at_end: true },
        { host: "up3", uptime_percent: 100, outages: 0, mttr_seconds: null },
        { host: "up4", uptime_percent: null },
      ]);
      expect(summary).toMatchObject({ hosts: 3, outages: 6, uptime_percent: 75.625 });
    });

    test("outages below the severity that counts are pointed out", async () => {
      const { warnings } = await zabbix.cli("report availability --group Network");
      expect(warnings).toContain("Below this severity, and not counted: 2 problems tagged scope=availability.");
    });

    test("a host with only milder triggers is not measured, and the warning's command measures it", async () => {
      const { data, warnings } = await zabbix.cli("report availability --host sw1");
      expect(data.rows).toMatchObject([{ uptime_percent: null }]);
      const [, command] = warnings.join().split("zabbix-ai-cli-mcp ");
      expect((await zabbix.data(command)).rows).toMatchObject([{ outages: 1 }]);
    });

    test("a host whose trigger has a disabled item could not have been down", async () => {
      const off = await lab.createHost({
        host: "switched-off",
        triggers: [{ name: "Down", key: "up", severity: "high" }],
      });
      const uptime = async () => (await zabbix.data("report availability --host switched-off")).rows[0].uptime_percent;
      const before = await uptime();
      await lab.rpc("item.update", { itemid: off.items.up, status: 1 });
      const after = await uptime();
      await lab.rpc("host.delete", [off.hostid]);
      expect([before, after]).toEqual([100, null]);
    });

    test("noise marks a deleted trigger, whose problem is no longer open", async () => {
      await lab.sql(
        `insert into events (eventid, source, object, objectid, clock, value, name, severity) values (990000, 0, 0, 999999, ${ago(1)}, 1, 'Gone', 3)`,
      );
      const { rows } = await zabbix.data("report noise --limit 500");
      await lab.sql("delete from events where eventid = 990000");
      expect(rows.find(({ name }) => name === "Gone")).toSatisfy((row) => row.trigger_deleted && !row.open);
    });

    test("severity and maintenance change what counts", async () => {
      const up1 = async (args) => (await zabbix.data(`report availability --host up1 ${window} ${args}`)).rows[0];
      expect(await up1("--severity warning")).toMatchObject({ downtime_seconds: 4.5 * HOUR, outages: 4 });
      expect(await up1("--exclude-maintenance")).toMatchObject({
        uptime_percent: 64.2857,
        downtime_seconds: 2.5 * HOUR,
      });
    });

    test.each([
      [10, 2],
      [48, 0.5],
      [10.5, 10],
      [6.95, 3.3],
      [20, 15],
    ])("agrees with Zabbix's own page from %d to %d hours ago", async (start, end) => {
      const span = { from: ago(start), to: ago(end) };
      const { rows } = await zabbix.data(`report availability --host up2 --from ${span.from} --to ${span.to}`);
      expect(rows[0].uptime_percent).toBe(await zabbixReport(lab, seeded.hosts.up2.hostid, "Service A", span));
    });

    test("noise ranks triggers, with flapping and time to acknowledge", async () => {
      expect((await zabbix.data("report noise")).rows[0]).toMatchObject({
        hosts: ["web10"],
        problems: 6,
        flapping: true,
        median_duration_seconds: 900,
      });
      const { summary, rows } = await zabbix.data(`report noise --host up1 ${window}`);
      expect(summary).toMatchObject({
        problems: 4,
        triggers: 3,
        flapping_triggers: 0,
        acknowledged: 1,
        median_ack_seconds: 600,
      });
      expect(rows[0]).toMatchObject({ name: "Service B", problems: 2, problem_seconds: 2 * HOUR, open: true });
    });

    test("a window older than Zabbix's memory is marked partial", async () => {
      const { meta, warnings } = await zabbix.cli("report availability --host up2 --last 380d");
      expect([meta.partial, warnings]).toEqual([true, [expect.stringContaining("365d")]]);
    });
  });

  test.each(["user", "admin"])(
    "a token of type %s gets the same figures, and is told what it cannot see",
    async (role) => {
      const limited = as(role);
      for (const command of [`report availability --group Uptime ${window}`, `report noise --group Uptime ${window}`]) {
        expect(await limited.data(command)).toEqual(await zabbix.data(command));
      }
      expect(await limited.data("metrics top load --by max")).toHaveLength(2);
      const triage = await limited.cli("triage");
      expect(triage.data.counts.total).toBe(4);
      expect(triage.warnings.join(" ")).toMatch(/this token may read.*|other users' failed notifications/);
      const { data, meta, warnings } = await limited.cli(`timeline --host up1 ${window}`);
      expect([data.entries.length, data.summary.changes, meta.partial]).toEqual([11, null, true]);
      expect(warnings.join(" ")).toContain("audit log");
    },
  );

  test("over MCP, next steps are tool calls", async () => {
    await using mcp = await zabbix.mcp();
    const { data } = await mcp.call("zabbix_triage", { group: "Uptime" });
    expect(data.incidents[0].next).toBe(`zabbix_problem {"event":"${seeded.events.serviceB}"}`);
    expect((await mcp.call("zabbix_metrics_top", { search: "Volume fill", above: 85 })).data).toMatchObject([
      { host: "m3" },
    ]);
  });

  test.each([
    ["timeline --host up1", /problem.*Slow|warning +up1 +Slow/],
    ["report availability --host up1", /up1 +\d+\.\d{4}%/],
    ["report noise", /6 +high +web10 +Nginx is down +15m +flapping/],
    ["metrics top vol[a,pused] --by time-to-full", /m1 +Volume fill +80 % +(9d 23h|10d) +\+2 % +good/],
  ])("%s reads well at a terminal", async (command, expected) => {
    expect((await zabbix.terminal(command, { columns: 120 })).text).toMatch(expected);
  });

  // Last, since it floods the estate.
  describe("with 6,000 unrelated problems and 25,000 past ones", () => {
    beforeAll(() => flood(lab, seeded.now), 120_000);

    test("triage is exact and under 8,000 characters, and the disasters lead", async () => {
      const [{ stdout, data }, list] = await Promise.all([zabbix.cli("triage"), zabbix.cli("problems list")]);
      expect(stdout.length).toBeLessThan(8000);
      expect(data.counts.total).toBe(list.meta.total);
      expect(data.more.incidents).toBeGreaterThan(5990);
      expect(data.incidents.slice(0, 2).map(({ title }) => title)).toEqual(["Switch is down", "Service B"]);
      expect(data.incidents.at(-1).hosts).toEqual(["flood1"]);
    });

    test("reports read every chunk, and say how far they are", async () => {
      const past = { host: "flood1", from: `${seeded.now - 100 * DAY}`, to: `${seeded.now - 50 * DAY}` };
      await using mcp = await zabbix.mcp();
      const steps = [];
      const call = { name: "zabbix_report", arguments: { kind: "availability", ...past } };
      const reply = await mcp.client.callTool(call, undefined, { onprogress: (step) => steps.push(step.message) });
      expect(reply.structuredContent.data.summary).toMatchObject({
        outages: 25_000,
        downtime_seconds: 750_000,
        mttr_seconds: 30,
      });
      expect(steps.join()).toContain("25000 problems");
      expect((await mcp.call("zabbix_timeline", past)).data.entries).toMatchObject([
        { kind: "flapping", count: 25_000 },
      ]);
    });

    test.each([
      ["event.get", "report noise --last 200d", /300000 problems overlap/],
      ["trigger.get", "triage", /300000 triggers match/],
    ])("more than the limit of %s is refused with a way out", async (counted, command, message) => {
      const onCall = ({ method, params }) =>
        method === counted && params.countOutput ? { result: "300000" } : undefined;
      await using proxy = await startProxy(lab, { onCall });
      const { error } = await product({ url: proxy.url, token: lab.token }).cli(command);
      expect(error).toMatchObject({
        code: "INVALID_ARGUMENTS",
        message: expect.stringMatching(message),
        suggestion: expect.stringContaining("group"),
      });
    });
  });
});
