import { Database } from "bun:sqlite";
import { afterAll, expect } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { product } from "./product.ts";
import { startProxy } from "./proxy.ts";

/** The product, with short ways to apply, undo and be refused. */
export function user(target, env) {
  const own = product(target, env);
  const words = (command) => (typeof command === "string" ? command.split(" ") : command);
  const apply = (command, ...more) => own.data([...words(command), "--apply", ...more]);
  return {
    ...own,
    apply,
    undo: (plan, ...more) => apply(["undo", plan.plan_id], ...more),
    /** Expects a failure with this code, and returns its error. */
    async refused(command, code, options) {
      const { error, stdout } = await own.cli(command, options);
      expect(error?.code, stdout).toBe(code);
      return error;
    },
    /** Runs SQL on the store, as someone with access to the state folder could. */
    store(sql, ...values) {
      using db = new Database(join(own.stateDir, "changes.db"));
      return db.query(sql).all(...values);
    },
  };
}

/** A user whose connections are stored profiles. `configure` rewrites config.toml from extra lines by profile. */
export function profiled(lab, profiles) {
  const own = user({});
  const configure = (lines, top = "") => {
    const tables = Object.entries(lines).map(
      ([name, extra]) =>
        `[profiles.${name}]\n${extra.includes("url") ? "" : `url = "${lab.url}"\n`}token_file = "token"\n${extra}`,
    );
    writeFileSync(join(own.configDir, "config.toml"), [top, ...tables].join("\n"));
  };
  mkdirSync(own.configDir);
  writeFileSync(join(own.configDir, "token"), lab.token, { mode: 0o600 });
  configure(profiles, `active_profile = "${Object.keys(profiles)[0]}"`);
  return { ...own, configure };
}

export const raw = (method, params) => ["api", "call", method, JSON.stringify(params)];

export const one = async (lab, object, query) => (await lab.rpc(`${object}.get`, query))[0];

/** Checks, by Zabbix's own audit log, which objects `work` changed. */
export async function touchedBy(lab, work) {
  const seen = new Set(
    (await lab.rpc("auditlog.get", { output: ["auditid"] })).map(({ auditid }) => auditid),
  );
  const result = await work();
  const entries = await lab.rpc("auditlog.get", { output: ["auditid", "userid", "details"] });
  const fields = entries
    .filter(({ auditid, userid }) => !seen.has(auditid) && userid !== "0")
    .flatMap(({ details }) => Object.keys(JSON.parse(details || "{}")));
  return { ...result, touched: [...new Set(fields)].sort() };
}

/** An agent at `zabbix_write`, on a server that starts when first needed and ends with the suite. */
export function agent(own) {
  let server;
  afterAll(async () => (await server)?.[Symbol.asyncDispose]());
  const write = async (operation, params) => {
    server ??= own.mcp();
    return (await server).call("zabbix_write", { operation, params });
  };
  const applied = ({ data, error }) => {
    expect(error).toBeUndefined();
    return data;
  };
  return {
    write,
    applies: async (method, params) => applied(await write("api.call", { method, params })),
    undoes: async ({ plan_id }) => applied(await write("undo", { plan_id })),
    /** Expects a raw call to wait for a person, and returns the message. */
    async waits(method, params) {
      const { error } = await write("api.call", { method, params });
      expect(error?.code, error?.message).toBe("APPROVAL_REQUIRED");
      return error.message;
    },
  };
}

/** A server behind a proxy, once it has the directory of names. Each change is counted afresh. */
export async function warmServer(lab, token = lab.token) {
  let hasNames = false;
  const proxy = await startProxy(lab, {
    delayMs: 30,
    onReply({ result }, { method }) {
      hasNames ||= method === "hostgroup.get" && result !== undefined;
    },
  });
  const server = await user({ url: proxy.url, token }).mcp();
  await lab.until(() => hasNames && proxy.inFlight === 0, "the names");
  // The proxy has sent them, and one more exchange gives the server time to take them in.
  await server.call("zabbix_api_call", { method: "apiinfo.version" });
  const ask = (tool) => (operation, params) => {
    proxy.reset();
    return server.call(tool, { operation, params });
  };
  return {
    proxy,
    plan: ask("zabbix_plan_create"),
    write: ask("zabbix_write"),
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]().then(proxy.stop),
  };
}
