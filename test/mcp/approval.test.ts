import { beforeAll, expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { profiled } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { BINARY } from "../support/product.ts";
import { request, toolCall } from "./support.ts";

/** A client with forms, which `answer` fills in. */
async function withForms(user, answer) {
  const forms = [];
  const client = new Client({ name: "test", version: "0" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    forms.push(params);
    return answer(params);
  });
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp"], env: user.env() }),
  );
  const call = async (name, input) =>
    (await client.callTool({ name, arguments: input })).structuredContent;
  return { forms, call, [Symbol.asyncDispose]: () => client.close() };
}

const typing = (confirm) => () => ({ action: "accept", content: { confirm } });

eachLab("mcp-approval", { versions: ["7.0"] }, (lab) => {
  const deleting = (hostid) => ({
    operation: "api.call",
    params: { method: "host.delete", params: [hostid] },
  });
  const exists = async (hostid) => (await lab.rpc("host.get", { hostids: hostid })).length === 1;
  let kept;
  beforeAll(async () => {
    const name = "![x](http://127.0.0.1:1/) **kept**";
    kept = (await lab.createHost({ host: "kept", name })).hostid;
  });

  test("the confirm text applies a plan, and the audit log says how", async () => {
    const { hostid } = await lab.createHost({ host: "doomed" });
    const user = profiled(lab, { prod: "" });
    await using chat = await withForms(user, typing("doomed"));
    const answer = await chat.call("zabbix_write", deleting(hostid));
    expect(answer.data).toMatchObject({ status: "applied", authorised_by: "chat-approve" });
    expect(await exists(hostid)).toBe(false);
    expect(await user.data("audit list")).toMatchObject([{ authorised_by: "chat-approve" }]);

    const [{ message, requestedSchema }] = chat.forms;
    expect(message).toMatch(/Delete host doomed.*Needs a person: it erases/s);
    expect(requestedSchema.required).toEqual(["confirm"]);
    expect(requestedSchema.properties.confirm).not.toHaveProperty("default");
  });

  test.each([
    ["empty", () => ({ action: "accept", content: {} })],
    ["blank", typing("")],
    ["wrong", typing("yes")],
    ["declined", () => ({ action: "decline" })],
    ["dismissed", () => ({ action: "cancel" })],
    ["failed", () => Promise.reject(new Error("no window"))],
  ])("a form that comes back %s leaves the plan open", async (_, answer) => {
    await using chat = await withForms(profiled(lab, { prod: "" }), answer);
    const { error } = await chat.call("zabbix_write", deleting(kept));
    expect(chat.forms).toHaveLength(1);
    expect(error).toMatchObject({ code: "APPROVAL_REQUIRED", approve_command: expect.any(String) });
    const { data } = await chat.call("zabbix_plan_status", { plan_id: error.plan_id });
    expect(data.status).toBe("planned");
    expect(await exists(kept)).toBe(true);
  });

  test("Zabbix's text is indented, so that no client renders it as Markdown", async () => {
    await using chat = await withForms(profiled(lab, { prod: "" }), typing("no"));
    await chat.call("zabbix_write", deleting(kept));
    const [{ message, requestedSchema }] = chat.forms;
    const lines = message.split("\n").filter((line) => line.includes("kept"));
    expect(lines.length).toBeGreaterThan(0);
    for (const line of lines) expect(line).toStartWith("    ");
    expect(JSON.stringify(requestedSchema)).not.toContain("kept");
  });

  test("no form is shown for a harmless change, for a plan, or with the setting off", async () => {
    const user = profiled(lab, { prod: "" });
    await using chat = await withForms(user, typing("kept"));
    const silence = { operation: "maintenance.create", params: { hosts: ["kept"], for: "1h" } };
    expect((await chat.call("zabbix_write", silence)).data.authorised_by).toBe("mcp-write");
    expect((await chat.call("zabbix_plan_create", deleting(kept))).data.status).toBe("planned");
    user.configure({ prod: "approve_in_chat = false" });
    expect((await chat.call("zabbix_write", deleting(kept))).error.code).toBe("APPROVAL_REQUIRED");
    expect(chat.forms).toEqual([]);
  });

  test("writes turned off while the form is open stay off", async () => {
    const { hostid } = await lab.createHost({ host: "spared" });
    const user = profiled(lab, { prod: "" });
    await using chat = await withForms(user, () => {
      user.configure({ prod: 'allow_write = false\nscopes = ["configuration"]' });
      return typing("spared")();
    });
    expect((await chat.call("zabbix_write", deleting(hostid))).error.code).toBe("WRITE_DISABLED");
    expect(await exists(hostid)).toBe(true);
  });

  test("a client that leaves does not keep the server waiting for its form", async () => {
    const hello = request(0, "initialize", {
      protocolVersion: "2025-11-25",
      capabilities: { elicitation: { form: {} } },
      clientInfo: { name: "test", version: "0" },
    });
    const messages = [hello, toolCall(1, "zabbix_write", deleting(kept))];
    const stdin = messages.map((message) => `${JSON.stringify(message)}\n`).join("");
    const { code, stdout } = await profiled(lab, { prod: "" }).cli("mcp", { stdin });
    expect(code).toBe(0);
    expect(stdout).toContain("APPROVAL_REQUIRED");
  });
});
