import { beforeAll, expect, test } from "bun:test";
import { one, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("problems-acknowledge", {}, (lab) => {
  const me = user(lab);
  const events = {};
  beforeAll(async () => {
    const keys = ["plain", "other", "closable", "quiet", "recovered"];
    const triggers = keys.map((key) => ({
      name: key,
      key,
      manual_close: Number(key === "closable"),
    }));
    const host = await lab.createHost({ host: "ack1", groups: ["Acks"], triggers });
    await lab.send([
      ...keys.map((key) => ({ host: "ack1", key, value: 1 })),
      { host: "ack1", key: "recovered", value: 0 },
    ]);
    for (const key of keys) {
      const query = { objectids: host.triggers[key], value: 1 };
      events[key] = (await lab.until(() => one(lab, "event", query), `the ${key} event`)).eventid;
    }
  });
  const read = (eventids) =>
    one(lab, "event", { eventids, selectAcknowledges: "extend", selectSuppressionData: "extend" });

  test("acknowledges with a message and a severity, and undo restores each problem's own state", async () => {
    await lab.rpc("event.acknowledge", { eventids: events.other, action: 10, severity: 1 });
    const message = `first line\n${"x".repeat(2000)}`;
    const plan = await me.apply([
      "events",
      "acknowledge",
      events.plain,
      events.other,
      "--message",
      message,
      "--severity",
      "high",
    ]);
    expect(plan).toMatchObject({
      impact_count: 2,
      undoable: true,
    });
    expect(await read(events.plain)).toMatchObject({
      acknowledged: "1",
      severity: "4",
      acknowledges: [{ message }],
    });
    await me.undo(plan);
    expect(await read(events.plain)).toMatchObject({ acknowledged: "0", severity: "2" });
    expect(await read(events.other)).toMatchObject({ acknowledged: "1", severity: "1" });
  });

  test("undo refuses once someone else has updated the problem", async () => {
    const plan = await me.apply(raw("event.acknowledge", { eventids: events.other, action: 16 }));
    expect((await read(events.other)).acknowledged).toBe("0");
    await lab.rpc("event.acknowledge", { eventids: events.other, action: 4, message: "mine now" });
    await me.refused(["undo", plan.plan_id], "PLAN_PRECONDITION_FAILED");
  });

  test("each event that cannot be updated gets its true reason, and a resolved one can be acknowledged", async () => {
    const { r_eventid } = await lab.until(async () => {
      const event = await read(events.recovered);
      return event.r_eventid !== "0" && event;
    }, "the recovery");
    const error = await me.refused(
      `events acknowledge ${events.closable},${events.plain},${r_eventid} --operations close --apply`,
      "INVALID_ARGUMENTS",
    );
    expect(
      Object.fromEntries(error.events.map(({ eventid, reason }) => [eventid, reason])),
    ).toEqual({
      [events.plain]: expect.stringContaining("does not allow manual close"),
      [r_eventid]: expect.stringContaining("is a recovery"),
    });
    await me.refused("events acknowledge 999999", "NOT_FOUND");
    await me.refused(
      `events acknowledge ${events.plain} --operations ack,unack`,
      "INVALID_ARGUMENTS",
    );
    await me.refused(`events acknowledge ${events.plain} --for 1h`, "INVALID_ARGUMENTS");
    await me.apply(`events acknowledge ${events.recovered} --operations ack,close`);
    expect((await read(events.recovered)).acknowledged).toBe("1");
  });

  test("a reader may acknowledge but not close", async () => {
    const reader = user({
      url: lab.url,
      ...(await lab.createUser({ username: "ack-reader", rights: { Acks: "read" } })),
    });
    await reader.undo(await reader.apply(`events acknowledge ${events.closable}`));
    await reader.refused(
      `events acknowledge ${events.closable} --operations close`,
      "PERMISSION_DENIED",
    );
  });

  test("a filter takes the open problems that a list shows, and nothing by a part of a host's name", async () => {
    const triggers = ["Disk a", "Disk b", "Load"].map((name, n) => ({
      name,
      key: `k${n}`,
      tags: { n: String(n) },
    }));
    const host = await lab.createHost({ host: "storm1", groups: ["Storm/Inner"], triggers });
    await lab.send(triggers.map(({ key }) => ({ host: "storm1", key, value: 1 })));
    const [a, b, load] = await Promise.all(
      triggers.map(({ name }) => lab.problemOf(host.triggers[name])),
    );
    const chosen = async (flags) =>
      (await me.data(`events acknowledge ${flags}`)).targets.map(({ id }) => id).sort();
    expect(await chosen("--host storm* --tag n!=0")).toEqual([b, load].sort());

    const plan = await me.apply("events acknowledge --group Storm --search disk");
    expect(plan.summary).toBe("Acknowledge 2 problems on storm1");
    expect(await chosen("--host storm1")).toEqual([load]);
    await me.undo(plan);
    expect(await read(a)).toMatchObject({ acknowledged: "0" });

    await me.refused("events acknowledge --host storm", "HOST_NOT_FOUND");
    await me.refused("events acknowledge --host storm1 --group Acks", "NOT_FOUND");
    await me.refused("events acknowledge", "INVALID_ARGUMENTS");
    await me.refused(`events acknowledge ${a} --host storm1`, "INVALID_ARGUMENTS");
  });

  test("wait outlasts an outage and ends with the recovery, or times out", async () => {
    const { triggers } = await lab.createHost({
      host: "slow1",
      triggers: [{ name: "Down", key: "down" }],
    });
    await lab.send([{ host: "slow1", key: "down", value: 1 }]);
    const eventid = await lab.problemOf(triggers.Down);
    await me.refused(`problems wait ${eventid} --for 1s`, "TIMEOUT");

    let polls = 0;
    const onRequest = async ({ calls }) => {
      if (!calls.some(({ params }) => params.output?.[0] === "r_eventid")) return;
      if (++polls === 1) await lab.send([{ host: "slow1", key: "down", value: 0 }]);
      return polls <= 3 ? { status: 503 } : undefined;
    };
    await using proxy = await startProxy(lab, { onRequest });
    const waited = await user({ url: proxy.url, token: lab.token }).cli(
      `problems wait ${eventid} --for 90s`,
    );
    expect(waited).toMatchObject({ code: 0, data: { eventid, status: "resolved" } });
  }, 120_000);

  if (lab.atLeast("6.2"))
    test("a timed suppression counts from Zabbix's clock", async () => {
      await using proxy = await startProxy(lab, { clockAheadSeconds: 3000 });
      const behind = user({ url: proxy.url, token: lab.token });
      const plan = await behind.data(
        `events acknowledge ${events.quiet} --operations suppress --for 1h`,
      );
      const until = Date.parse(plan.changes[0].after.replace("until ", ""));
      expect((until - Date.now()) / 1000).toBeWithin(6500, 6610);
    });

  test("a closed problem really closes, and a suppression really begins and ends", async () => {
    const close = await me.apply(`events acknowledge ${events.closable} --operations close`);
    expect(close).toMatchObject({
      undoable: false,
      undo_note: "a closed problem cannot be reopened",
    });
    const suppress = `events acknowledge ${events.quiet} --operations suppress --for 1h`;
    if (lab.atLeast("6.2")) {
      const plan = await me.apply(suppress);
      const [{ suppress_until }] = await lab.until(async () => {
        const { suppression_data } = await read(events.quiet);
        return suppression_data.length > 0 && suppression_data;
      }, "the suppression");
      expect(new Date(suppress_until * 1000)).toEqual(
        new Date(plan.changes[0].after.replace("until ", "")),
      );
      await me.undo(plan);
      await lab.until(async () => (await read(events.quiet)).suppressed === "0", "its end");
    } else await me.refused(suppress, "UNSUPPORTED_ZABBIX_VERSION");
    await lab.until(async () => (await read(events.closable)).r_eventid !== "0", "the close");
    await me.refused(["undo", close.plan_id], "PLAN_PRECONDITION_FAILED");
  });
});
