// Runs through the executor in this process, since the matrix has hundreds of cases.
import { beforeAll, expect, test } from "bun:test";
import { execute } from "../../src/execute/execute.ts";
import { Runtime } from "../../src/execute/runtime.ts";
import { operations } from "../../src/ops/registry.ts";
import { elasticsearch } from "../support/elasticsearch.ts";
import { smallInputs } from "../support/inputs.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { newerZabbix, rpcError, startProxy } from "../support/proxy.ts";

const NAMES = operations.map(({ name }) => name).filter((name) => name !== "undo");
const FAULTS = [{ status: 500 }, { status: 503 }, { status: 429 }, "reset", "cut", "stall"];

/** An answer without what changes from one second to the next. */
const steady = ({ data }) =>
  JSON.stringify(data)
    .replace(/\d{4}-\d\d-\d\d[T ][\d:]+Z?|pl_\w+|\b\d{10}\b|127\.0\.0\.1:\d+/g, "")
    .replace(/(?<="\w*seconds\w*":)\d+/g, "")
    .replace(/\b\d+[dhms]( \d+[hms])?\b/g, "");

const signatureOf = ({ method, params }) => `${method} ${Object.keys(params)}`;

/** Each kind of fault strikes one request or all from it on. Both choices move with `turn`. */
const networkFaults = ({ requests }, turn) =>
  FAULTS.map((fault, kind) => {
    const at = requests - ((kind + turn) % requests);
    const lasts = (kind + turn) % 3 !== 0;
    const strikes = (number) => number === at || (lasts && number > at);
    return { fault, onRequest: ({ number }) => (strikes(number) ? fault : undefined) };
  });

/** Each kind of call is refused in turn. */
const refusals = ({ calls }) =>
  [...new Set(calls.map(signatureOf))].map((fault) => ({
    fault,
    onCall: (call) => (signatureOf(call) === fault ? rpcError("Injected failure.") : undefined),
  }));

function expectHonest(answer, healthy, fault) {
  const what = `under ${JSON.stringify(fault)}`;
  if (!answer.ok) {
    expect(answer.error.code, what).toBeOneOf(["ZABBIX_API_ERROR", "CONNECTION_FAILED", "TIMEOUT"]);
  } else if (answer.meta.partial) {
    expect(answer.warnings, what).not.toBeEmpty();
  } else if (String(fault).startsWith("user.checkAuthentication")) {
    // A token of unknown role is taken for a limited one, which adds cautions to a right answer.
    expect(answer.meta.token_role, what).toBeUndefined();
  } else {
    expect(steady(answer), what).toBe(steady(healthy));
  }
}

eachLab("every-operation", { seed: "small" }, (lab) => {
  const { env } = product();
  let inputs;
  beforeAll(async () => {
    inputs = await smallInputs(lab);
  });

  async function run(name, { url, token = lab.token }, timeoutSeconds?) {
    const [operation, input] = [operations.find((known) => known.name === name), inputs[name]];
    const runtime = new Runtime({
      env: env({ ZABBIX_AI_CLI_MCP_URL: url, ZABBIX_AI_CLI_MCP_TOKEN: token }),
      timeoutSeconds,
    });
    const finished = new AbortController();
    const { envelope } = await execute(operation, input, {
      runtime,
      credential: runtime.credential,
      signal: finished.signal,
      suggest: (next) => next,
    });
    finished.abort();
    return envelope;
  }

  test.each([
    ["user", "read"],
    ["admin", "write"],
  ])("for a limited %s, each answers or says that it may not", async (type, right) => {
    const groups = ["Databases", "Web servers", "Staging", "EU", "EU/Tallinn", "Zabbix servers"];
    const rights = Object.fromEntries(groups.map((group) => [group, right]));
    const { token } = await lab.createUser({ username: `every-${type}`, type, rights });
    const isSound = ({ ok, error, meta }) => {
      // An operation that reads only this machine's records learns neither version nor role.
      if (ok) return meta.token_role === (meta.zabbix_version && type);
      if (error.code === "NOT_FOUND") return error.message.includes("not a Super admin's");
      return error.code === "PERMISSION_DENIED";
    };
    const unsound = {};
    for (const name of NAMES) {
      const answer = await run(name, { url: lab.url, token });
      if (!isSound(answer)) unsound[name] = answer.error ?? answer.meta;
    }
    expect(unsound).toEqual({});
  });

  if (!lab.atLeast("7.0")) return;

  test.each(NAMES)("%s answers the same on 7.4, on 8.0 and from Elasticsearch", async (name) => {
    await using newer = await newerZabbix(lab, "7.4.0");
    await using newest = await newerZabbix(lab, "8.0.0");
    await using elastic = await elasticsearch(lab);
    const standIns = Object.entries({ "7.4": newer, "8.0": newest, Elasticsearch: elastic });
    const expected = run(name, lab);
    const compare = async ([kind, standIn]) => {
      const actual = await run(name, standIn);
      expect(actual, kind).toMatchObject({ ok: true, meta: { partial: false } });
      expect(steady(actual), kind).toBe(steady(await expected));
    };
    await Promise.all(standIns.map(compare));
  });

  test.each(NAMES)("under any fault, %s is right, partial, or a clear error", async (name) => {
    await using watcher = await startProxy(lab);
    const healthy = await run(name, watcher);
    expect(healthy).toMatchObject({ ok: true, meta: { partial: false } });
    const suffer = async ({ fault, ...hooks }) => {
      await using proxy = await startProxy(lab, hooks);
      expectHonest(await run(name, proxy, fault === "stall" ? 0.7 : undefined), healthy, fault);
    };
    const cases = [...networkFaults(watcher, NAMES.indexOf(name)), ...refusals(watcher)];
    await Promise.all(cases.map(suffer));
  });
});
