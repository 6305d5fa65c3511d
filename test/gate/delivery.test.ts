// Sending a plan: steps, interruptions, a locked store, and callers who share one.
import { Database } from "bun:sqlite";
import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { createdId, foundId, inOrder, NOTHING_TO_UNDO } from "../../src/domain/change.ts";
import { Call } from "../../src/execute/call.ts";
import { change } from "../../src/execute/change.ts";
import { Runtime } from "../../src/execute/runtime.ts";
import { undoOfCreate } from "../../src/gate/preview/draft.ts";
import { events, httpServer, post, toolCall } from "../mcp/support.ts";
import { one, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { BINARY, variables } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const creating = (object, summary, params) => ({
  summary,
  calls: [{ method: `${object}.create`, params }],
  undo: undoOfCreate(`${object}.create`),
});

/** Applies a plan of these steps in this process, as an operation that drafts them would. */
function applySteps(me, steps, stop) {
  const runtime = new Runtime({ env: me.env() });
  const suggest = (name, input) => `${name} ${input.plan_id}`;
  const { signal } = new AbortController();
  const call = new Call({ runtime, credential: runtime.credential, signal, suggest });
  const operation = { name: "steps", plan: async () => inOrder(steps) };
  return change(operation, {}, call, { by: "cli-apply", confirm: "steps" }, stop);
}

eachLab("gate-delivery", { versions: ["7.0"] }, (lab) => {
  let host;
  let count = 0;
  beforeAll(async () => {
    host = await lab.createHost({ host: "slow", groups: ["Shared"] });
  });
  const edit = () => ({ hostid: host.hostid, description: `note ${++count}` });
  const description = async () => (await one(lab, "host", { hostids: host.hostid })).description;
  const isWrite = ({ calls }) => calls.some(({ method }) => method === "host.update");
  const named = (object, name) => lab.rpc(`${object}.get`, { filter: { name } });
  const group = (name) => creating("hostgroup", `Create group ${name}`, { name });
  const member = (name, more) =>
    creating("host", `Create host ${name}`, {
      host: name,
      groups: [{ groupid: createdId("hostgroup", 0, "the group") }],
      ...more,
    });

  test("steps use earlier steps' ids, and are undone last first", async () => {
    const me = user(lab);
    const template = await lab.createTemplate({ host: "Base", items: [{ key: "master" }] });
    const dependent = creating("item", "Create its item", {
      hostid: createdId("host", 0, "s1"),
      master_itemid: foundId("item", { host: "s1" }, { key_: "master" }),
      ...{ name: "Part", key_: "part", type: 18, value_type: 0 },
    });
    const { data } = await applySteps(me, [
      group("Steps"),
      member("s1", { templates: [{ templateid: template.hostid }] }),
      { ...dependent, undo: NOTHING_TO_UNDO },
    ]);
    expect(data.steps.map(({ status }) => status)).toEqual(["applied", "applied", "applied"]);
    const [master, part] = await lab.rpc("item.get", { host: "s1", sortfield: "key_" });
    expect(part.master_itemid).toBe(master.itemid);
    const undone = await me.undo(data, "--confirm", "undo");
    expect(undone.steps.map(({ summary }) => summary)).toEqual([
      "Undo: Create host s1",
      "Undo: Create group Steps",
    ]);
    expect(await named("hostgroup", "Steps")).toEqual([]);
  });

  test("a failure stops the plan, which says what was done and takes exactly that back", async () => {
    const me = user(lab);
    const steps = [group("Half"), member("h1"), member("slow"), member("h3")];
    const { code, message, options } = await applySteps(me, steps).catch((error) => error);
    expect(code).toBe("ZABBIX_API_ERROR");
    expect(message).toMatch(/step 3 of 4 \(Create host slow\).*already exists.*Create host h1$/);
    const { plan_id, status, undo_command } = options.details;
    expect(status).toBe("partly_applied");
    expect(undo_command).toBe(`undo ${plan_id}`);
    const shown = await me.data(["plans", "show", plan_id]);
    expect(shown.steps.map((step) => step.status).join()).toBe("applied,applied,failed,not_sent");
    expect(await named("host", "h3")).toEqual([]);
    await me.undo(shown, "--confirm", "undo");
    expect([...(await named("host", "h1")), ...(await named("hostgroup", "Half"))]).toEqual([]);
    expect(await named("host", "slow")).toHaveLength(1);
  });

  test("an interruption ends a plan after the step that is under way", async () => {
    const stop = new AbortController();
    await using proxy = await startProxy(lab, {
      onCall: ({ method }) => void (method === "hostgroup.create" && stop.abort()),
    });
    const me = user({ url: proxy.url, token: lab.token });
    const error = await applySteps(me, [group("Cut"), member("c1")], stop.signal).catch((e) => e);
    expect(error.options.details.steps.map(({ status }) => status)).toEqual([
      "applied",
      "not_sent",
    ]);
    await me.undo(error.options.details, "--confirm", "undo");
    expect(await named("hostgroup", "Cut")).toEqual([]);
  });

  test("an undo leaves a group alone once somebody has put a host in it", async () => {
    const me = user(lab);
    const plan = await me.apply(raw("hostgroup.create", { name: "Adopted" }));
    await lab.createHost({ host: "adoptee", groups: ["Adopted", "Shared"] });
    await me.refused(["undo", plan.plan_id], "PLAN_PRECONDITION_FAILED");
  });

  /** Runs an apply, and sends it SIGINT at the first request that `isMoment` picks. */
  async function interruptAt(isMoment) {
    let child;
    await using proxy = await startProxy(lab, {
      async onRequest(request) {
        if (child.exitCode !== null || !isMoment(request)) return;
        proxy.hooks = {};
        child.kill("SIGINT");
        await child.stderr.getReader().read();
      },
    });
    const me = user({ url: proxy.url, token: lab.token });
    const command = [BINARY, ...raw("host.update", edit()), "--apply"];
    child = Bun.spawn(command, { env: me.env(), stderr: "pipe" });
    const answer = JSON.parse(await child.stdout.text());
    const applied = await description();
    if (answer.ok) await me.undo(answer.data);
    return { ...answer, applied, log: await me.data("audit list") };
  }

  test("Ctrl-C during a write waits for the answer, records it and tells it", async () => {
    const { data, applied, log } = await interruptAt(isWrite);
    expect(data).toMatchObject({ status: "applied", undoable: true });
    expect(applied).toBe(`note ${count}`);
    expect(log.map(({ status }) => status)).toEqual(["applied", "applied"]);
  });

  test("Ctrl-C before the write says that nothing was changed", async () => {
    const isRead = ({ calls }) => calls.some(({ method }) => method === "host.get");
    const { error, applied, log } = await interruptAt(isRead);
    expect(error.message).toContain("nothing was changed");
    expect(applied).not.toBe(`note ${count}`);
    expect(log).toEqual([]);
  });

  const callAt = (server, token) => async (name, input) => {
    const headers = { authorization: `Bearer ${token}` };
    const [reply] = await events(post(server.url, toolCall(1, name, input), { headers }));
    return reply.result.structuredContent;
  };
  const writing = (method, params) => ({ operation: "api.call", params: { method, params } });

  test("SIGTERM during a write over HTTP still answers, and the change can be undone", async () => {
    await using proxy = await startProxy(lab);
    const me = user({ url: proxy.url, token: lab.token });
    const bearer = crypto.randomUUID();
    await using server = await httpServer(me, [], variables({ BEARER_TOKEN: bearer }));
    proxy.hooks.onRequest = async (request) => {
      if (!isWrite(request)) return;
      proxy.hooks = {};
      server.child.kill("SIGTERM");
      await Bun.sleep(300);
    };
    const { data } = await callAt(server, bearer)("zabbix_write", writing("host.update", edit()));
    expect(await server.child.exited).toBe(0);
    await me.undo(data);
    expect(await description()).not.toBe(`note ${count}`);
  });

  test("a locked store holds up only the calls that need it", async () => {
    const me = user(lab);
    await me.data(raw("host.update", edit()));
    await using server = await me.mcp();
    using lock = new Database(join(me.stateDir, "changes.db"));
    lock.run("BEGIN EXCLUSIVE");
    const write = server.call("zabbix_write", writing("host.update", edit()));
    const list = server.call("zabbix_list", { kind: "changes" });
    for (let read = 0; read < 5; read++) {
      expect((await server.call("zabbix_api_call", { method: "hostgroup.get" })).ok).toBe(true);
    }
    expect(await description()).not.toBe(`note ${count}`);
    lock.run("ROLLBACK");
    expect((await write).data.status).toBe("applied");
    expect((await list).ok).toBe(true);
  });

  test("on a team's server each user has only their own plans, and approves at home", async () => {
    const rights = { Shared: "write" };
    const [first, second] = [
      await lab.createUser({ username: "day", type: "admin", rights }),
      await lab.createUser({ username: "night", type: "admin", rights }),
    ];
    const shared = user({ url: lab.url });
    await using server = await httpServer(shared, ["--caller-tokens"]);
    await using twin = await httpServer(shared, ["--caller-tokens"]);
    const [day, night] = [callAt(server, first.token), callAt(server, second.token)];

    const { data } = await day("zabbix_write", writing("host.update", edit()));
    const { plan_id } = data;
    const undo = { operation: "undo", params: { plan_id } };
    expect(data.zabbix_user).toBe("day");
    expect((await night("zabbix_plan_status", { plan_id })).error.code).toBe("PLAN_NOT_FOUND");
    expect((await night("zabbix_write", undo)).error.code).toBe("PLAN_NOT_FOUND");
    expect((await night("zabbix_list", { kind: "changes" })).data).toEqual([]);
    expect((await day("zabbix_list", { kind: "changes", host: "slow" })).data).toMatchObject([
      { plan_id, status: "applied", undoable: true },
    ]);
    expect((await callAt(twin, first.token)("zabbix_write", undo)).data.status).toBe("applied");

    const renaming = writing("host.update", { hostid: host.hostid, name: "It's slow" });
    const { error } = await day("zabbix_write", renaming);
    const home = user({ url: lab.url, token: first.token });
    const command = `${error.approve_command.replace(/^\S+/, BINARY)} --yes`;
    const approved = await Bun.spawn(["/bin/sh", "-c", command], { env: home.env() }).stdout.json();
    expect(approved.data).toMatchObject({ status: "applied", authorised_by: "approve" });
    expect(await named("host", "It's slow")).toHaveLength(1);
  });

  test("approve finds a plan's Zabbix, and asks for the token that this shell lacks", async () => {
    const me = user(lab);
    const { plan_id } = await me.data(raw("host.update", edit()));
    const env = variables({ URL: "", TOKEN: "" });
    const approve = ["approve", plan_id, "--profile", "environment"];
    expect((await me.refused([...approve, "--yes"], "NO_PROFILE", { env })).suggestion).toContain(
      lab.url,
    );
    const answers = [
      [`API token for ${lab.url}`, `${lab.token}\r`],
      ["Apply this plan?", "y"],
    ];
    const { code, text } = await me.terminal(approve, { env, answers });
    expect(code, text).toBe(0);
    expect(text).not.toContain(lab.token);
    expect(await description()).toBe(`note ${count}`);
  });
});
