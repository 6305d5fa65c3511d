// The method table and the planners load only when a raw call is made.
import { json, optional, text } from "../../core/params.ts";
import type { ApiCall } from "../../domain/change.ts";
import { defineReadOrWrite } from "../define.ts";

async function callOf({ method, params = {} }: Record<string, unknown>): Promise<ApiCall> {
  const { normaliseMethod } = await import("../../gate/methods.ts");
  return { method: normaliseMethod(method as string), params: params as object };
}

export const apiCall = defineReadOrWrite({
  name: "api.call",
  tool: "zabbix_api_call",
  summary: "Call a Zabbix API method that nothing else covers",
  details: "Reads default to limit 50, with secrets masked. Writes need a plan.",
  input: {
    method: text("Such as hostgroup.get", 128),
    params: optional(json("As in the Zabbix API")),
  },
  positional: ["method", "params"],
  examples: {
    "A read": { method: "hostgroup.get", params: { output: ["name"] } },
    "A write, planned": {
      method: "host.update",
      params: { hostid: "10105", description: "Racked in B2" },
    },
  },
  async writes(input) {
    const [call, { isRead, assessCall }] = await Promise.all([
      callOf(input),
      import("../../gate/methods.ts"),
    ]);
    if (isRead(call.method)) return false;
    assessCall(call, { raw: true });
    return true;
  },
  run: async (input, context) => (await import("./read.ts")).readRaw(await callOf(input), context),
  plan: async (input, context) =>
    (await import("./write.ts")).planRaw(await callOf(input), context),
  view: (data) => [JSON.stringify((data as { result: unknown }).result, null, 2)],
});
