// How the two operations behave for the people who use them, on the set-ups that server.test.ts has fired.
import { describe, expect, test } from "bun:test";
import { MANY_DEPENDENTS } from "../../src/ops/alert/queries/dependency-holds.ts";
import { FEW_TRIGGERS } from "../../src/ops/alert/queries/triggers.ts";
import { product } from "../support/product.ts";
import { newerZabbix, rpcError, startProxy } from "../support/proxy.ts";
import { anotherDay, condition, message } from "./stage.ts";

const codes = (rows) => rows.map(({ code }) => code);

export function describeUse(lab, stage) {
  const why = (title, more = {}) =>
    stage.mcp.call("zabbix_alert_why", { event: stage.named(title).eventid, ...more });
  const coverage = async (title, more = {}) =>
    (await stage.mcp.call("zabbix_alert_coverage", { host: stage.named(title).host, ...more }))
      .data;

  describe("alert why", () => {
    test("an unknown event or user is not found", async () => {
      expect(await stage.zabbix.cli("alert why 999999999")).toMatchObject({
        code: 5,
        error: { code: "NOT_FOUND" },
      });
      expect((await why("no media", { user: "nobody-at-all" })).error.code).toBe("NOT_FOUND");
      expect((await why("no media", { user: "user-" })).error.code).toBe("AMBIGUOUS_MATCH");
    });

    test("a recovery maps to its problem, and its message is listed", async () => {
      const { eventid } = stage.named("resolved at once");
      const [[recovery]] = await lab.until(
        () => lab.sql(`select eventid from alerts where p_eventid = ${eventid}`),
        "the recovery message",
      );
      const { data, warnings } = await stage.zabbix.cli(`alert why ${recovery}`);
      expect(data).toMatchObject({
        event: { eventid, status: "resolved" },
        verdict: "delivered",
        reasons: [],
      });
      expect(data.delivery_attempts.map(({ kind }) => kind)).toEqual([undefined, "recovery"]);
      expect(warnings[0]).toContain("is the recovery of problem");
    });

    test("a pending step is due when the server has it due", async () => {
      const { eventid } = stage.named("step 3 is hours away");
      const [[step, next]] = await lab.sql(
        `select esc_step, nextcheck from escalations where eventid = ${eventid}`,
      );
      const { reasons, event, chain } = (await why("step 3 is hours away")).data;
      expect(Date.parse(reasons[0].due) - Date.parse(event.started)).toBe(4 * 3600_000);
      expect([step, Math.round((Date.parse(reasons[0].due) / 1000 - next) / 3600)]).toEqual([
        "1",
        2,
      ]);
      expect(chain.gates.step).toBe("waiting");
    });

    test("asks about one person", async () => {
      const { username } = stage.named("a colleague is told");
      expect((await why("a colleague is told")).data).toMatchObject({
        notified: { users: ["colleague"] },
        reasons: [{ users: [username] }],
      });
      expect((await why("a colleague is told", { user: username })).data).toMatchObject({
        verdict: "not_sent",
        reasons: [{ code: "severity_filtered" }],
        delivery_attempts: [],
      });
      expect((await why("a colleague is told", { user: "night shift" })).data).toMatchObject({
        user: "colleague",
        verdict: "delivered",
        reasons: [],
      });
      expect(codes((await why("nothing in the way", { user: "colleague" })).data.reasons)).toEqual([
        "not_a_recipient",
        "no_host_permission",
      ]);
      const both = await why("one of two media is filtered", {
        user: stage.named("one of two media is filtered").username,
      });
      expect(both.data).toMatchObject({
        verdict: "delivered",
        reasons: [{ message: expect.stringContaining("'Phone'") }],
      });
    });

    test("a chain is one person's", async () => {
      const title = "step 3 is due to a manager with media for disasters";
      const { chain, reasons } = (await why(title)).data;
      expect(chain.user).toBe(stage.named(title).username);
      expect(new Set(Object.values(chain.gates))).toEqual(new Set(["yes"]));
      expect(reasons[0].users).toEqual(["manager"]);
      expect((await why(title, { user: "manager" })).data.chain).toMatchObject({
        user: "manager",
        gates: { step: "waiting", severity: "no" },
      });
    });

    test("a near miss outranks the stock action, and the rest are only counted", async () => {
      const { reasons, actions, basis } = (await why("severity ≥")).data;
      expect(codes(reasons)).toEqual(["conditions_not_met", "action_disabled"]);
      expect(reasons[1].also).toContain("no_media");
      expect(reasons[1].message).toContain("Report problems to Zabbix administrators");
      expect(actions).toEqual({ total: stage.cases.length, matched: 0 });
      expect(basis).toContain("reconstruction");
      expect((await why("a disabled media type")).data).toSatisfy(
        ({ basis, reasons }) => !basis && reasons[0].recorded,
      );
    });

    test("without the server's zone, only what depends on it is unknown", async () => {
      const ask = async (title) =>
        (await product(lab).data(`alert why ${stage.named(title).eventid}`)).reasons[0];
      expect(await ask("media for other hours in the server's zone")).toMatchObject({
        code: "outside_media_period",
        uncertain: true,
        fix: expect.stringContaining("timezone"),
      });
      expect((await ask("media for another day")).uncertain).toBeUndefined();
      expect(
        (await ask("media for these hours in the server's zone only")).uncertain,
      ).toBeUndefined();
    });

    test("an action made after the problem is named as a change", async () => {
      const { groupid, usrgrpid, eventid } = stage.named("no action for this host");
      const actionid = await lab.create("action", {
        name: "Afterthought",
        eventsource: 0,
        filter: { evaltype: 0, conditions: [condition(0, 0, groupid)] },
        operations: [message({ opmessage_grp: [{ usrgrpid }] })],
      });
      // An hour has passed, so the escalator has had its turn.
      await lab.sql(`update events set clock = clock - 3600 where eventid = ${eventid}`);
      const changed = (await why("no action for this host")).data;
      await lab.sql("delete from auditlog");
      const unaudited = (await why("no action for this host")).data;
      await lab.rpc("action.delete", [actionid]);
      expect(changed).toMatchObject({
        verdict: "not_sent",
        reasons: [{ code: "configuration_changed" }],
      });
      expect(changed.reasons[0].message).toContain("action 'Afterthought' was created");
      expect(codes(unaudited.reasons)).toEqual(["unexplained"]);
    });

    test("an internal problem gets its records and no guess", async () => {
      const { itemid } = stage.named("no media");
      await lab.sql(
        `insert into events (eventid, source, object, objectid, clock, value, name) values (900000, 3, 4, ${itemid}, 1, 1, 'Unsupported')`,
      );
      const data = await stage.zabbix.data("alert why 900000");
      await lab.sql("delete from events where eventid = 900000");
      expect(data).toMatchObject({
        verdict: "not_sent",
        reasons: [{ code: "not_modelled" }],
        delivery_attempts: [],
      });
    });

    test("once a window is over, its schedule still explains a dropped message", async () => {
      await lab.sql(
        `delete from event_suppress where eventid = ${stage.named("resolved in maintenance").eventid}`,
      );
      const [reason] = (await why("resolved in maintenance")).data.reasons;
      expect([reason.code, reason.uncertain]).toEqual(["suppressed", undefined]);
    });

    test("among very many users, only the matching actions' recipients are read", async () => {
      const crowd = Array.from({ length: 1500 }, (_, n) => ({ userid: String(50_000 + n) }));
      const onReply = ({ result }, { params }) => {
        if (params.selectUsers && result[0]?.usrgrpid)
          result
            .find(({ usrgrpid }) => usrgrpid === stage.named("no rights").usrgrpid)
            .users.push(...crowd);
      };
      await using proxy = await startProxy(lab, { onReply });
      const { eventid, userid } = stage.named("disabled media");
      const { reasons } = await product({ url: proxy.url, token: lab.token }).data(
        `alert why ${eventid}`,
      );
      expect(reasons[0].code).toBe("media_disabled");
      const [{ params }] = proxy.calls.filter(({ method }) => method === "user.get");
      expect(params.userids).toContain(userid);
      expect(params.userids.length).toBeLessThan(5);
    });

    test("draws the chain at a terminal", async () => {
      const { text } = await stage.zabbix.terminal(
        `alert why ${stage.named("media for disasters").eventid}`,
      );
      expect(text).toMatch(/Verdict +Not sent/);
      expect(text).toContain("✓ Media is enabled\n✗ Media accepts the severity\n");
      expect(text).toContain("fix: Tick High");
    });

    test("takes two round trips once connected, and no more than 2,000 characters", async () => {
      await using proxy = await startProxy(lab, { delayMs: 100 });
      await using mcp = await product({ url: proxy.url, token: lab.token }).mcp();
      const ask = () =>
        mcp.call("zabbix_alert_why", { event: stage.named("media for disasters").eventid });
      await ask();
      proxy.reset();
      expect(JSON.stringify(await ask()).length).toBeLessThan(2000);
      expect(proxy.waves).toBe(2);
      expect(JSON.stringify(proxy.calls)).not.toMatch(/select_?alerts/i);
    });

    test.skipIf(!lab.atLeast("7.0"))(
      "names the rule of 8.0 that suppresses a problem",
      async () => {
        await using proxy = await newerZabbix(lab, "8.0.0");
        const { eventid } = stage.named("step 3 is hours away");
        proxy.hooks.zabbix8.suppressByRule(eventid, "Quiet hours");
        const { reasons, event } = await product({ url: proxy.url, token: lab.token }).data(
          `alert why ${eventid}`,
        );
        expect(event.suppressed_by).toEqual(["event processing rule 'Quiet hours'"]);
        expect(reasons[0]).toMatchObject({
          code: "suppressed",
          message: expect.stringContaining("Quiet hours"),
        });
      },
    );

    test.skipIf(!lab.atLeast("7.0"))("asks nothing that 7.4 has removed", async () => {
      await using proxy = await newerZabbix(lab, "7.4.0");
      const newer = product({ url: proxy.url, token: lab.token });
      const answers = [
        await newer.cli(`alert why ${stage.named("in maintenance").eventid}`),
        await newer.cli("alert coverage"),
      ];
      expect(answers).toMatchObject([{ meta: { partial: false } }, { meta: { partial: false } }]);
    });

    test.each([
      ["action.get", "nothing in the way", "delivered"],
      ["user.get", "disabled media", "not_sent"],
      ["alert.get", "nothing in the way", "unknown"],
    ])("says so when %s is refused", async (refused, title, verdict) => {
      const onCall = ({ method }) =>
        method === refused ? rpcError(`No permissions to call "${method}".`) : undefined;
      await using proxy = await startProxy(lab, { onCall });
      const { data, meta } = await product({ url: proxy.url, token: lab.token }).cli(
        `alert why ${stage.named(title).eventid}`,
      );
      expect([data.verdict, meta.partial]).toEqual([verdict, true]);
      expect(codes(data.reasons)).toEqual(verdict === "delivered" ? [] : ["not_visible"]);
    });
  });

  describe.each(["user", "admin"])("with the token of a %s", (type) => {
    test("what it cannot see is not reported as absent", async () => {
      const [told, filtered] = [
        stage.named("nothing in the way"),
        stage.named("media for disasters"),
      ];
      const { token } = await lab.createUser({
        username: `outside-${type}`,
        type,
        rights: { [told.name]: "read", [filtered.name]: "read" },
      });
      await using mcp = await product({ url: lab.url, token }).mcp();
      for (const input of [
        { event: told.eventid },
        { event: filtered.eventid },
        { event: told.eventid, user: told.username },
      ]) {
        expect(await mcp.call("zabbix_alert_why", input)).toMatchObject({
          data: { verdict: "unknown", reasons: [{ code: "not_visible" }], delivery_attempts: null },
          meta: { partial: true },
        });
      }
      expect((await mcp.call("zabbix_alert_coverage")).data).toMatchObject({
        summary: { covered: 0, uncovered: 0, unknown: 2 },
        gaps: [{ code: "not_visible", uncertain: true }],
      });
    });

    test("its own user's case is still explained", async () => {
      const ask = async (title, own) => {
        const { userid, username, eventid } = stage.named(title);
        await lab.sql(
          `update users set roleid = ${type === "user" ? 1 : 2} where userid = ${userid}`,
        );
        const token = await lab.createToken(userid);
        return product({ url: lab.url, token }).data(
          `alert why ${eventid} ${own ? `--user ${username}` : ""}`,
        );
      };
      const [own, everyone] = [
        await ask("media for disasters", true),
        await ask("media for disasters"),
      ];
      expect([own.verdict, ...codes(own.reasons)]).toEqual([
        "not_sent",
        "severity_filtered",
        "not_visible",
      ]);
      expect([everyone.verdict, ...codes(everyone.reasons)]).toEqual([
        "unknown",
        "not_visible",
        "severity_filtered",
      ]);
      expect((await ask("nothing in the way", true)).verdict).toBe("delivered");
    });
  });

  describe("alert coverage", () => {
    test.each([
      ["media for disasters", "severity_filtered"],
      ["no rights", "no_host_permission"],
      ["a disabled action", "action_disabled"],
      ["no action for this host", "conditions_not_met"],
      ["a disabled media type", "media_type_disabled"],
      ["in maintenance", "suppressed"],
      ["step 3 is hours away", "escalation_pending"],
      ["media for another day, with repeats", "outside_media_period"],
      ["its dependency fires before step 2", "dependency_firing"],
      ["its dependency fires behind a disabled trigger", "dependency_firing"],
    ])("%s is a gap", async (title, code) => {
      const { summary, gaps } = await coverage(title, { severity: "high" });
      expect(summary).toEqual({ covered: 0, uncovered: 1, unknown: 0 });
      expect(gaps).toMatchObject([{ code, severity: "high", hosts: [stage.named(title).host] }]);
    });

    test("at another time, periods open and maintenance has ended", async () => {
      const at = anotherDay.toLocaleString("en-US", { weekday: "long" });
      for (const title of [
        "media for another day",
        "time in another day, by macro",
        "in maintenance",
      ])
        expect((await coverage(title, { at: `${at} 12:00` })).summary).toEqual({
          covered: 1,
          uncovered: 0,
          unknown: 0,
        });
    });

    test("a group includes its subgroups, and a slight delay still counts", async () => {
      const ask = (title) =>
        stage.mcp.call("zabbix_alert_coverage", { group: stage.named(title).name });
      expect((await ask("a subgroup of the action's group")).data.summary.covered).toBe(1);
      expect(await ask("step 2 has come")).toMatchObject({
        data: { summary: { covered: 1 } },
        warnings: expect.arrayContaining([
          expect.stringContaining("only at a later step"),
          expect.stringContaining("Close at once"),
        ]),
      });
    });

    test("names who would be told, by which medium and after how long", async () => {
      const { username, name } = stage.named("step 3 is hours away");
      expect((await coverage("step 3 is hours away")).recipients).toEqual([
        {
          users: [username],
          media_type: "Chat",
          after_seconds: 4 * 3600,
          action: name,
          min_severity: "high",
          triggers: 1,
        },
      ]);
      expect((await coverage("media for disasters")).recipients).toEqual([]);
      const { host } = stage.named("a transport that fails");
      const { text } = await stage.zabbix.terminal(`alert coverage --host ${host}`);
      expect(text).toMatch(/user-\d+ +Broken +at once/);
      expect(text).toMatch(/latest attempt by Broken failed/);
    });

    test("a trigger that cannot fire is no cover, here or in the whole estate", async () => {
      const { name } = stage.named("nothing in the way");
      const triggers = [{ name: "Starved", key: "starved", severity: "high" }];
      const { hostid, items } = await lab.createHost({ host: "starved", groups: [name], triggers });
      await lab.send([{ host: "starved", key: "starved", value: "not a number" }]).catch(() => {});
      const unsupported = `select 1 from item_rtdata where itemid = ${items.starved} and state = 1`;
      await lab.until(() => lab.sql(unsupported), "the item to become unsupported");
      const answers = [
        await stage.zabbix.data("alert coverage --host starved"),
        await stage.zabbix.data(["alert", "coverage", "--group", name]),
      ];
      await lab.rpc("host.delete", [hostid]);
      expect(answers).toMatchObject([
        { summary: { covered: 0, uncovered: 1 }, recipients: [] },
        { summary: { covered: 1, uncovered: 1 } },
      ]);
      for (const { gaps } of answers) {
        expect(gaps).toMatchObject([{ code: "cannot_fire", severity: "high", hosts: ["starved"] }]);
        expect(gaps[0].causes[0].message).toContain("is not supported");
      }
    });

    test("an unreachable host's triggers cannot fire now, but can at another time", async () => {
      const { name } = stage.named("nothing in the way");
      const { hostid } = await lab.createHost({ host: "cut-off", groups: [name], agent: "down" });
      const [{ interfaceid }] = await lab.rpc("hostinterface.get", { hostids: hostid });
      const polled = { name: "Ping", key_: "polled", type: 0, value_type: 3, delay: "1h" };
      await lab.create("item", { hostid, interfaceid, ...polled });
      await lab.createAll("trigger", [
        { description: "Reads a value", expression: "last(/cut-off/polled)=0" },
        { description: "Notices silence", expression: "nodata(/cut-off/polled,1d)=1" },
      ]);
      await lab.sql(`update interface set available = 2 where interfaceid = ${interfaceid}`);
      const ask = (...more) => stage.zabbix.data(["alert", "coverage", "--group", name, ...more]);
      const [now, later] = [await ask(), await ask("--at", "now+1d")];
      await lab.rpc("host.delete", [hostid]);
      expect(now.gaps).toMatchObject([
        { code: "cannot_fire", triggers: 1, causes: [{ example: { name: "Reads a value" } }] },
      ]);
      expect(later.gaps).toEqual([]);
    });

    test("the whole estate adds up, worst first, and reports progress", async () => {
      const steps = [];
      const onprogress = ({ message }) => steps.push(message);
      const result = await stage.mcp.client.callTool(
        { name: "zabbix_alert_coverage", arguments: {} },
        undefined,
        {
          onprogress,
        },
      );
      const { summary, gaps } = result.structuredContent.data;
      const total = await lab.rpc("trigger.get", { countOutput: true, active: true });
      expect(summary.covered + summary.uncovered + summary.unknown).toBe(Number(total));
      expect(gaps.reduce((sum, { triggers }) => sum + triggers, 0)).toBe(
        summary.uncovered + summary.unknown,
      );
      expect(gaps[0].severity).toBe("high");
      expect(steps).not.toBeEmpty();
      expect((await stage.zabbix.terminal("alert coverage")).text).toMatch(
        /✗ no_host_permission: \d+ triggers on/,
      );
    });

    test("counting a large estate gives what listing it gives", async () => {
      const isCountable = ({ filter }) =>
        filter.conditions.every(({ conditiontype, operator, value }) => {
          const isOfTemplates =
            conditiontype === "25" && (operator > 1 || /layer|bystander/.test(value));
          return !["2", "3", "13"].includes(conditiontype) && !isOfTemplates;
        });
      const ask = async (seemsLarge) => {
        const onReply = (reply, { method, params }) => {
          if (method === "action.get") reply.result = reply.result.filter(isCountable);
          if (seemsLarge && method === "trigger.get" && params.limit === FEW_TRIGGERS + 1)
            reply.result = Array(params.limit).fill(reply.result[0]);
        };
        await using proxy = await startProxy(lab, { onReply });
        const { summary, gaps } = await product({ url: proxy.url, token: lab.token }).data(
          "alert coverage --limit 500",
        );
        expect(proxy.calls.some(({ params }) => params.groupCount && params.filter?.priority)).toBe(
          seemsLarge,
        );
        const causes = gaps.flatMap(({ causes }) => causes);
        expect(causes.every(({ example }) => example.name)).toBe(true);
        return {
          summary,
          causes: causes
            .map(({ message, fix, triggers }) => [message, fix, triggers].join())
            .sort(),
        };
      };
      // The set-ups' triggers of two hosts are High, so these others are the ones to be counted.
      const { name } = stage.named("tag value =");
      const triggers = [{ team: "web" }, { team: "database" }, {}, {}].map((tags, n) => ({
        name: `Plain ${n}`,
        key: `k${n}`,
        tags,
      }));
      const { hostid } = await lab.createHost({ host: "counted", groups: [name], triggers });
      const [counted, listed] = [await ask(true), await ask(false)];
      await lab.rpc("host.delete", [hostid]);
      expect(counted).toEqual(listed);
    });

    test("among many dependents, those of which someone would be told are still held", async () => {
      const onReply = (reply, { params }) => {
        if (params.dependent && params.limit === MANY_DEPENDENTS)
          reply.result = Array(params.limit).fill(reply.result[0]);
      };
      await using proxy = await startProxy(lab, { onReply });
      const { host } = stage.named("its dependency fires behind a disabled trigger");
      const ask = ["alert", "coverage", "--host", host, "--severity", "high"];
      const { gaps } = await product({ url: proxy.url, token: lab.token }).data(ask);
      expect(proxy.calls.filter(({ params }) => params.dependent)).toHaveLength(2);
      expect(gaps).toMatchObject([{ code: "dependency_firing", triggers: 1 }]);
    });

    test("bad input is refused", async () => {
      expect((await stage.zabbix.cli("alert coverage --at whenever")).error.code).toBe(
        "INVALID_ARGUMENTS",
      );
      expect((await stage.zabbix.cli("alert coverage --host no-such-host")).error.code).toBe(
        "HOST_NOT_FOUND",
      );
    });
  });
}
