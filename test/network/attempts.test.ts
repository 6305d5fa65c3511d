import { beforeAll, expect, test } from "bun:test";
import { Call } from "../../src/execute/call.ts";
import { Runtime } from "../../src/execute/runtime.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const HOUR = 3600;
const localNow = () => Math.floor(Date.now() / 1000);

eachLab("attempts", { versions: ["7.0"] }, (lab) => {
  const through = ({ url }) => product({ url, token: lab.token });
  const callThrough = (proxy) => {
    const runtime = new Runtime({ env: through(proxy).env() });
    const { signal } = new AbortController();
    return new Call({ runtime, credential: runtime.credential, signal, suggest: (next) => next });
  };

  let eventid;
  beforeAll(async () => {
    const { triggers } = await lab.createHost({
      host: "web1",
      triggers: [{ name: "Down", key: "down" }],
    });
    await lab.send([{ host: "web1", key: "down", value: 1 }]);
    eventid = await lab.problemOf(triggers.Down);
  });

  test("a discarded attempt is cancelled, and cannot mark its replacement partial", async () => {
    const stalled = Promise.withResolvers();
    await using proxy = await startProxy(lab, {
      onRequest({ calls }) {
        if (!calls.some(({ method }) => method === "proxy.get")) return undefined;
        stalled.resolve();
        return "stall";
      },
    });
    const call = callThrough(proxy);
    const contexts = [];
    let leftBehind;
    const name = await call.read(async (context) => {
      contexts.push(context);
      const name = await context.zabbix.remembered("name", async () => "right", "wrong");
      if (name === "wrong") {
        const reading = context.zabbix.list("proxy", {}, { lane: "slow" });
        leftBehind = context.optional("proxies", reading).catch((error) => error);
        await stalled.promise;
      } else {
        contexts[0].incomplete("Too late.");
      }
      return name;
    });
    expect(await leftBehind).toMatchObject({ message: "the call was cancelled" });
    expect({ name, runs: contexts.length }).toEqual({ name: "right", runs: 2 });
    expect(call).toMatchObject({ partial: false, warnings: [] });
  });

  test.each([
    [20, 1],
    [-20, 1],
    [2 * HOUR, 2],
  ])("with Zabbix's clock %d s ahead, a read runs %d times", async (clockAheadSeconds, runs) => {
    await using proxy = await startProxy(lab, { clockAheadSeconds });
    const times = [];
    await callThrough(proxy).read(async (context) => {
      times.push(context.now);
      await context.zabbix.count("host", {});
    });
    expect(times).toHaveLength(runs);
    expect(Math.abs(times.at(-1) - localNow() - clockAheadSeconds)).toBeLessThan(60);
  });

  test("20 s of skew costs a command no request", async () => {
    const methodsAt = async (clockAheadSeconds) => {
      await using proxy = await startProxy(lab, { clockAheadSeconds });
      await through(proxy).data("timeline --last 1h");
      return proxy.methods.sort();
    };
    expect(await methodsAt(20)).toEqual(await methodsAt(0));
  });

  test.each([30, 2 * HOUR])(
    "a timed suppression follows a clock %d s ahead",
    async (clockAheadSeconds) => {
      await using proxy = await startProxy(lab, { clockAheadSeconds });
      const earliest = localNow() + clockAheadSeconds + HOUR;
      await through(proxy).data(
        `events acknowledge ${eventid} --operations suppress --for 1h --apply`,
      );
      const latest = localNow() + clockAheadSeconds + HOUR;
      const [problem] = await lab.rpc("problem.get", {
        eventids: eventid,
        selectAcknowledges: "extend",
      });
      const until = Math.max(
        ...problem.acknowledges.map(({ suppress_until }) => Number(suppress_until)),
      );
      // A Date header is cut to whole seconds.
      expect(until).toBeWithin(earliest - 5, latest + 5);
    },
  );
});
