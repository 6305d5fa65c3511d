import { beforeAll, expect, test } from "bun:test";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Store } from "../../src/gate/store.ts";
import { one, profiled, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { BINARY, variables } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("gate-gate", { versions: ["7.0"] }, (lab) => {
  let host;
  let note = 0;
  beforeAll(async () => {
    host = await lab.createHost({ host: "gate1" });
  });
  const edit = () => raw("host.update", { hostid: host.hostid, description: `note ${++note}` });
  const description = async () => (await one(lab, "host", { hostids: host.hostid })).description;
  const isWrite = ({ calls }) => calls.some(({ method }) => method === "host.update");
  const unchanged = async (work) => {
    const before = await description();
    await work();
    expect(await description()).toBe(before);
  };

  test("a write plans and stops; approve needs --yes off a terminal, and is audited", async () => {
    const me = user(lab);
    const plan = await me.data(edit());
    expect(plan).toMatchObject({
      status: "planned",
      risk: "write",
      scope: "configuration",
      undoable: true,
    });
    expect(plan.plan_id).toMatch(/^pl_[0-9a-f]{12}$/);
    const approve = plan.approve_command.split(" ").slice(1);
    await unchanged(async () => expect((await me.cli(approve)).code).toBe(7));
    expect((await me.data([...approve, "--yes"])).status).toBe("applied");
    expect(await description()).toBe(`note ${note}`);
    expect(await me.data("audit list")).toMatchObject([
      { plan_id: plan.plan_id, authorised_by: "approve", status: "applied", zabbix_user: "Admin" },
    ]);
    expect(statSync(me.stateDir).mode & 0o777).toBe(0o700);
    expect(statSync(join(me.stateDir, "changes.db")).mode & 0o777).toBe(0o600);
    expect(() => me.store("DELETE FROM audit")).toThrow("append-only");
    expect(() => me.store("UPDATE outcomes SET status = 'failed'")).toThrow("append-only");
  });

  test("at a terminal, approve shows a diff and asks", async () => {
    const me = user(lab);
    const { plan_id } = await me.data(edit());
    await unchanged(async () => {
      const declined = await me.terminal(["approve", plan_id], {
        answers: [["Apply this plan?", "\r"]],
      });
      expect(declined.code).toBe(7);
      expect(declined.text).toMatch(/\n- description: .*\n\+ description: note \d+\n/);
    });
    expect(
      (await me.terminal(["approve", plan_id], { answers: [["Apply this plan?", "y"]] })).code,
    ).toBe(0);
    expect(await description()).toBe(`note ${note}`);
  });

  test("a destructive plan needs its confirm text, and a wrong text always refuses", async () => {
    const me = user(lab);
    const id = await lab.createMaintenance("Doomed window", { hostids: [host.hostid] });
    const { plan_id, confirm } = await me.data(`maintenance delete ${id}`);
    expect(confirm).toBe("Doomed window");
    await me.refused(["approve", plan_id, "--yes"], "APPROVAL_REQUIRED");
    await me.refused(["approve", plan_id, "--yes", "--confirm", "Other"], "APPROVAL_REQUIRED");
    await unchanged(() =>
      me.refused([...edit(), "--apply", "--confirm", "gate10"], "APPROVAL_REQUIRED"),
    );
    expect(
      (await me.terminal(["approve", plan_id], { answers: [["To apply it, type", "yes\r"]] })).code,
    ).toBe(7);
    expect(await one(lab, "maintenance", { maintenanceids: id })).toBeDefined();
    expect(
      (
        await me.terminal(["approve", plan_id], {
          answers: [["To apply it, type", `${confirm}\r`]],
        })
      ).code,
    ).toBe(0);
    expect(await one(lab, "maintenance", { maintenanceids: id })).toBeUndefined();
  });

  test("twenty processes approving one plan apply it once", async () => {
    await using proxy = await startProxy(lab);
    const me = user({ url: proxy.url, token: lab.token });
    const { plan_id } = await me.data(edit());
    const results = await Promise.all(
      Array.from({ length: 20 }, () => me.cli(["approve", plan_id, "--yes"])),
    );
    expect(results.map(({ error }) => error?.code ?? "ok").sort()).toEqual([
      ...Array(19).fill("PLAN_PRECONDITION_FAILED"),
      "ok",
    ]);
    expect(proxy.methods.filter((method) => method === "host.update")).toHaveLength(1);
    expect(await me.data("audit list")).toHaveLength(1);
  });

  test("a process killed mid-apply leaves an unknown entry and a plan that cannot run again", async () => {
    let child;
    await using proxy = await startProxy(lab, {
      onRequest(request) {
        if (!isWrite(request)) return undefined;
        child.kill("SIGKILL");
        return "drop reply";
      },
    });
    const me = user({ url: proxy.url, token: lab.token });
    const { plan_id } = await me.data(edit());
    child = Bun.spawn([BINARY, "approve", plan_id, "--yes"], { env: me.env(), stdout: "ignore" });
    await child.exited;
    expect(await me.data("audit list")).toMatchObject([{ plan_id, status: "unknown" }]);
    me.store("UPDATE plans SET state = 'planned'");
    expect(
      (await me.refused(["approve", plan_id, "--yes"], "PLAN_PRECONDITION_FAILED")).status,
    ).toBe("unknown");
    expect(proxy.methods.filter((method) => method === "host.update")).toHaveLength(1);
    await lab.until(async () => (await description()) === `note ${note}`, "the change");
  });

  test.each(["drop reply", "cut", { status: 502 }])(
    "a write whose reply is lost (%j) is not resent or retryable",
    async (fault) => {
      await using proxy = await startProxy(lab, {
        onRequest: (request) => (isWrite(request) ? fault : undefined),
      });
      const me = user({ url: proxy.url, token: lab.token });
      const error = await me.refused([...edit(), "--apply"], "CONNECTION_FAILED");
      expect(error).toMatchObject({ retryable: false, status: "unknown" });
      expect(proxy.methods.filter((method) => method === "host.update")).toHaveLength(1);
      expect((await me.data(["plans", "show", error.plan_id])).status).toBe("unknown");
      await me.refused(["undo", error.plan_id], "PLAN_PRECONDITION_FAILED");
    },
  );

  test("a plan whose preconditions could not be read can be approved later", async () => {
    await using proxy = await startProxy(lab);
    const me = user({ url: proxy.url, token: lab.token });
    const { plan_id } = await me.data(edit());
    proxy.hooks.onRequest = () => ({ status: 403 });
    await me.refused(["approve", plan_id, "--yes"], "CONNECTION_FAILED");
    proxy.hooks = {};
    expect((await me.data(["approve", plan_id, "--yes"])).status).toBe("applied");
  });

  test("an expired, stale, rejected or edited plan is refused", async () => {
    const me = user(lab);
    const planned = async () => (await me.data(edit())).plan_id;
    const approval = (id) => ["approve", id, "--yes"];
    const stale = await planned();
    await lab.rpc("host.update", { hostid: host.hostid, description: "changed by someone else" });
    await unchanged(async () => {
      await me.refused(approval(stale), "PLAN_PRECONDITION_FAILED");

      const store = new Store(me.stateDir);
      const { id: _id, status: _status, calls, ...body } = await store.get(await planned());
      expect(body.expiresAt - body.createdAt).toBe(15 * 60);
      const { id: expired } = await store.save(
        { ...body, expiresAt: body.createdAt - 1 },
        { calls },
      );
      me.store("UPDATE plans SET expires_at = expires_at + 3600");
      await me.refused(approval(expired), "PLAN_EXPIRED");

      const rejected = await planned();
      expect((await me.data(["reject", rejected])).status).toBe("rejected");
      await me.refused(approval(rejected), "PLAN_PRECONDITION_FAILED");

      for (const column of ["body", "calls"]) {
        const edited = await planned();
        me.store(
          `UPDATE plans SET ${column} = replace(${column}, 'note', 'evil') WHERE id = ?`,
          edited,
        );
        expect((await me.refused(approval(edited), "PLAN_PRECONDITION_FAILED")).message).toContain(
          "edited",
        );
      }
      await me.refused(approval("pl_000000000000"), "PLAN_NOT_FOUND");
    });
    expect(await me.data("audit list")).toEqual([]);
    expect(await me.data("plans list --status stale")).toMatchObject([{ plan_id: stale }]);
  });

  test("a plan that was never sent is dropped after a week, and a sent one is kept", async () => {
    const me = user(lab);
    const sent = await me.apply(edit());
    await me.data(edit());
    me.store("UPDATE plans SET expires_at = expires_at - 8 * 86400");
    const fresh = await me.data(edit());
    const kept = (await me.data("plans list")).map(({ plan_id }) => plan_id);
    expect(kept.sort()).toEqual([sent.plan_id, fresh.plan_id].sort());
  });

  test("a forged plan is classed by its calls, not by what it says", async () => {
    const me = profiled(lab, { prod: 'scopes = ["maintenance"]' });
    const store = new Store(me.stateDir);
    const {
      id: _id,
      status: _status,
      calls: _calls,
      ...body
    } = await store.get((await me.data("maintenance create gate1 --for 1h")).plan_id);
    const forged = async (method, params) => [
      "approve",
      (await store.save(body, { calls: [{ method, params }] })).id,
      "--yes",
    ];
    await me.refused(await forged("host.delete", [host.hostid]), "SCOPE_NOT_GRANTED");
    await me.refused(await forged("maintenance.delete", ["1"]), "APPROVAL_REQUIRED");
    await me.refused(await forged("script.execute", { scriptid: "1" }), "OPERATION_DENIED");
  });

  test("a plan is bound to its profile and URL, and its approve command works whichever is active", async () => {
    await using proxy = await startProxy(lab);
    const me = profiled(lab, { prod: "", stage: "" });
    const plan = await me.data([...edit(), "--profile", "stage"]);
    await unchanged(async () => {
      await me.refused(["approve", plan.plan_id, "--yes"], "PLAN_PRECONDITION_FAILED");
      me.configure({ stage: `url = "${proxy.url}"` });
      await me.refused(
        ["approve", plan.plan_id, "--yes", "--profile", "stage"],
        "PLAN_PRECONDITION_FAILED",
      );
    });
    me.configure({ prod: "", stage: "" }, 'active_profile = "prod"');
    await me.data([...plan.approve_command.split(" ").slice(1), "--yes"]);
    await me.refused(["undo", plan.plan_id], "PLAN_PRECONDITION_FAILED");
    await me.apply("maintenance create gate1 --for 3h");
    const listed = async (flags) =>
      (await me.data(`audit list ${flags}`)).map(({ operation }) => operation);
    expect(await listed("--since 1h")).toEqual(["maintenance.create", "api.call"]);
    expect(await listed("--profile stage")).toEqual(["api.call"]);
    expect(await listed("--operation maintenance")).toEqual(["maintenance.create"]);
    expect(await listed("--until 1h")).toEqual([]);
  });

  test("allow_write and scopes are read again at every call", async () => {
    const me = profiled(lab, { prod: "" });
    await using server = await me.mcp();
    const request = () => ({
      operation: "api.call",
      params: { method: "host.update", params: edit()[3] },
    });
    const { data } = await server.call("zabbix_write", request());
    expect(data).toMatchObject({ status: "applied", authorised_by: "mcp-write" });
    expect((await server.call("zabbix_plan_status", { plan_id: data.plan_id })).data.status).toBe(
      "applied",
    );

    let waiting;
    let wanted;
    await unchanged(async () => {
      me.configure({ prod: "allow_write = false" });
      expect((await server.call("zabbix_write", request())).error.code).toBe("WRITE_DISABLED");
      expect((await server.call("zabbix_plan_create", request())).error.code).toBe(
        "SCOPE_NOT_GRANTED",
      );
      me.configure({ prod: 'allow_write = false\nscopes = ["configuration"]' });
      await me.refused([...edit(), "--apply"], "WRITE_DISABLED");
      waiting = (await server.call("zabbix_write", request())).error;
      wanted = `note ${note}`;
      expect(waiting.code).toBe("WRITE_DISABLED");
      me.configure({ prod: 'scopes = ["acknowledge"]' });
      expect((await server.call("zabbix_write", request())).error.code).toBe("SCOPE_NOT_GRANTED");
      await me.refused(["approve", waiting.plan_id, "--yes"], "SCOPE_NOT_GRANTED");
    });
    me.configure({ prod: 'allow_write = false\nscopes = ["configuration"]' });
    await me.data([...waiting.approve_command.split(" ").slice(1), "--yes"]);
    expect(await description()).toBe(wanted);
  });

  test("no tool applies a stored plan, or stands in for a person", async () => {
    const me = user(lab);
    await using server = await me.mcp();
    const params = { method: "host.delete", params: [host.hostid] };
    const { error } = await server.call("zabbix_write", { operation: "api.call", params });
    expect(error.code).toBe("APPROVAL_REQUIRED");
    expect(error.approve_command).toBe(
      `zabbix-ai-cli-mcp approve ${error.plan_id} --profile environment`,
    );
    for (const input of [
      { operation: "api.call", params, confirm: "gate1" },
      { operation: "api.call", params: { ...params, apply: true, confirm: "gate1" } },
      { operation: "approve", params: { plan_id: error.plan_id } },
      { plan_id: error.plan_id },
    ]) {
      expect((await server.call("zabbix_write", input)).error.code).toBe("INVALID_ARGUMENTS");
    }
    expect((await server.call("zabbix_api_call", params)).error.code).toBe("OPERATION_DENIED");
    expect(await lab.hostId("gate1")).toBe(host.hostid);
  });

  test("a change that cannot be recorded is not made, and reads need no state folder", async () => {
    const me = user(lab);
    writeFileSync(join(me.home, "file"), "");
    const env = variables({ STATE_DIR: join(me.home, "file", "state") });
    await unchanged(() => me.refused([...edit(), "--apply"], "INTERNAL_ERROR", { env }));
    for (const read of ["api call host.get", "plans list", "audit list"])
      await me.data(read, { env });
    await me.data("audit list");
    expect(existsSync(me.stateDir)).toBe(false);

    const { plan_id } = await me.data(edit());
    me.store(
      "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'disk full'); END",
    );
    await unchanged(() => me.refused(["approve", plan_id, "--yes"], "INTERNAL_ERROR"));
    me.store("PRAGMA user_version = 2");
    expect((await me.refused("audit list", "INTERNAL_ERROR")).message).toContain("format 2");
  });
});
