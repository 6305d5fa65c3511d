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
    .replace(/\b\d+[dhms]( \d+[hms])?\b/g, "");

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

  test("with a User's or an Admin's token, each answers or says that it may not", async () => {
    const groups = ["Databases", "Web servers", "Staging", "EU", "EU/Tallinn", "Zabbix servers"];
    for (const [type, right] of [
      ["user", "read"],
      ["admin", "write"],
    ]) {
      const rights = Object.fromEntries(groups.map((group) => [group, right]));
      const { token } = await lab.createUser({ username: `every-${type}`, type, rights });
      for (const name of NAMES) {
        const { ok, error, meta } = await run(name, { url: lab.url, token });
        const outcome = ok ? meta.token_role : error.code;
        if (![type, "PERMISSION_DENIED", "NOT_FOUND"].includes(outcome))
          throw new Error(`${name}: ${JSON.stringify(error ?? meta)}`);
        if (outcome === "NOT_FOUND") expect(error.message).toContain("not a Super admin's");
      }
    }
  });

  if (!lab.atLeast("7.0")) return;

  const STAND_INS = {
    "7.4": () => newerZabbix(lab, "7.4.0"),
    "8.0": () => newerZabbix(lab, "8.0.0"),
    Elasticsearch: () => elasticsearch(lab),
  };

  test.each(NAMES)("%s answers the same on 7.4, on 8.0 and from Elasticsearch", async (name) => {
    for (const [kind, start] of Object.entries(STAND_INS)) {
      await using standIn = await start();
      const [expected, actual] = await Promise.all([run(name, lab), run(name, standIn)]);
      expect(actual, kind).toMatchObject({ ok: true, meta: { partial: false } });
      expect(steady(actual), kind).toBe(steady(expected));
    }
  });

  test.each(NAMES)(
    "under any fault, %s is right, marked partial, or a clear error",
    async (name) => {
      await using watcher = await startProxy(lab);
      const healthy = await run(name, watcher);
      expect([healthy.error, healthy.meta.partial]).toEqual([undefined, false]);

      const signatureOf = ({ method, params }) => `${method} ${Object.keys(params)}`;
      const cases = [
        // Each kind of fault strikes once or for good, at a request that moves with the kind.
        ...FAULTS.flatMap((fault, kind) =>
          [false, true].map((lasts) => {
            const at = watcher.requests - ((kind + Number(lasts)) % watcher.requests);
            return {
              fault,
              onRequest: ({ number }) =>
                number === at || (lasts && number > at) ? fault : undefined,
            };
          }),
        ),
        ...[...new Set(watcher.calls.map(signatureOf))].map((fault) => ({
          fault,
          onCall: (call) =>
            signatureOf(call) === fault ? rpcError("Injected failure.") : undefined,
        })),
      ];
      await Promise.all(
        cases.map(async ({ fault, ...hooks }) => {
          await using proxy = await startProxy(lab, hooks);
          const answer = await run(name, proxy, fault === "stall" ? 0.7 : undefined);
          const what = `${name} under ${JSON.stringify(fault)}`;
          if (!answer.ok)
            expect(`${what}: ${answer.error.code}`).toMatch(
              /(ZABBIX_API_ERROR|CONNECTION_FAILED|TIMEOUT)$/,
            );
          else if (answer.meta.partial) expect(answer.warnings.length, what).toBeGreaterThan(0);
          // A token of unknown role is taken for a limited one, which adds cautions to a right
          // answer.
          else if (String(fault).startsWith("user.checkAuthentication"))
            expect(answer.meta.token_role, what).toBeUndefined();
          else expect(steady(answer), what).toBe(steady(healthy));
        }),
      );
    },
  );
});
