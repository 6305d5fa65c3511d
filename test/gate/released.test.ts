// The files in released/ were written by the program as released at commit 1ed43d3, with its clock
// set to 2037 so that the open plan stays open. To write them again, install faketime and run this
// with RELEASED_BINARY set to that build.
import { expect, test } from "bun:test";
import { chmodSync, cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { one, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

const FIXTURES = join(import.meta.dir, "released");
/** A plan is bound to its URL, and the stored token is nobody's. */
const PORT = 31_007;
const TOKEN = "0123456789abcdef".repeat(4);
const FILES = {
  "config.toml": "configDir",
  "credentials.toml": "configDir",
  "changes.db": "stateDir",
};

const frontOf = (lab) => {
  const withToken = (text) => text.replaceAll(TOKEN, lab.token);
  return Bun.serve({
    hostname: "127.0.0.1",
    port: PORT,
    async fetch(request) {
      const authorization = request.headers.get("authorization");
      return fetch(`${lab.url}/api_jsonrpc.php`, {
        method: "POST",
        body: withToken(await request.text()),
        headers: {
          "content-type": "application/json",
          ...(authorization && { authorization: withToken(authorization) }),
        },
      });
    },
  });
};

/** With the ids that the plans hold. */
async function buildEstate(lab) {
  for (const [table, field] of Object.entries({
    hstgrp: "groupid",
    triggers: "triggerid",
    functions: "functionid",
  })) {
    await lab.sql(`insert into ids values ('${table}', '${field}', 900000)
      on conflict (table_name, field_name) do update set nextid = 900000`);
  }
  const triggers = ["First", "Second"].map((name) => ({ name, key: "key" }));
  return (await lab.createHost({ host: "kept", groups: ["Kept"], triggers })).triggers;
}

async function writeFixtures(me, { First, Second }) {
  const released = async (args, stdin = "") => {
    const command = ["faketime", "2037-01-01", process.env.RELEASED_BINARY, ...args];
    const env = { ...me.env({ PATH: process.env.PATH }), DONT_FAKE_MONOTONIC: "1" };
    const answer = await Bun.spawn(command, { env, stdin: Buffer.from(stdin) }).stdout.json();
    expect(answer.error).toBeUndefined();
  };
  const url = `http://127.0.0.1:${PORT}`;
  await released(["login", "--url", url, "--profile", "prod", "--token-stdin"], TOKEN);
  await released(["profile", "scopes", "--remove", "acknowledge"]);
  await released(["triggers", "disable", First, "--apply"]);
  await released([...raw("hostgroup.create", { name: "Made" }), "--apply"]);
  await released(["triggers", "disable", Second]);
  mkdirSync(FIXTURES, { recursive: true });
  for (const [file, folder] of Object.entries(FILES)) {
    cpSync(join(me[folder], file), join(FIXTURES, file));
  }
}

eachLab("gate-released", {}, (lab) => {
  test("the released program's files open whole, and its plans still run", async () => {
    await using _front = frontOf(lab);
    const triggers = await buildEstate(lab);
    if (process.env.RELEASED_BINARY) await writeFixtures(user({}), triggers);
    else {
      await lab.rpc("trigger.update", { triggerid: triggers.First, status: 1 });
      await lab.create("hostgroup", { name: "Made" });
    }
    const me = user({});
    for (const [file, folder] of Object.entries(FILES)) {
      cpSync(join(FIXTURES, file), join(me[folder], file));
      chmodSync(join(me[folder], file), 0o600);
    }
    const statusOf = async (id) => (await one(lab, "trigger", { triggerids: id })).status;

    const log = await me.data("audit list");
    expect(log).toMatchObject([
      { operation: "api.call", status: "applied", profile: "prod", zabbix_user: "Admin" },
      { operation: "triggers.disable", status: "applied", authorised_by: "cli-apply" },
    ]);
    expect(await me.data("changes list")).toMatchObject([{ undoable: true }, { undoable: true }]);
    for (const entry of log) await me.undo(entry);
    expect(await statusOf(triggers.First)).toBe("0");
    expect(await lab.rpc("hostgroup.get", { filter: { name: "Made" } })).toEqual([]);

    const [open] = await me.data("plans list --status planned");
    await me.data(["approve", open.plan_id, "--yes"]);
    expect(await statusOf(triggers.Second)).toBe("1");
    await me.refused("events acknowledge 1", "SCOPE_NOT_GRANTED");
  });
});
