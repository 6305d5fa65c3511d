// Zabbixes that are set up differently from the lab, or are broken.
import { beforeAll, describe, expect, test } from "bun:test";
import { Reader } from "../../src/zabbix/client/reader.ts";
import { Server } from "../../src/zabbix/client/server.ts";
import { Session } from "../../src/zabbix/client/session.ts";
import { elasticsearch } from "../support/elasticsearch.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;

eachLab("installations", { keepsConnections: false }, (lab) => {
  const through = ({ url }) => product({ url, token: lab.token });
  const sessionTo = ({ url }) =>
    new Session(new Server({ url, headers: {}, tls: {}, timeoutSeconds: 60 }), lab.token);
  const readerOf = (session) => new Reader(session, new AbortController().signal);

  describe("with history in Elasticsearch", () => {
    const now = Math.floor(Date.now() / 1000);
    const hosts = [];
    beforeAll(async () => {
      const items = [
        { key: "load" },
        { key: "queue", valueType: "unsigned" },
        { key: "note", valueType: "text" },
      ];
      for (const host of ["web1", "web2"]) hosts.push(await lab.createHost({ host, items }));
      const series = hosts.map(
        ({ items }, place) => `
        insert into history (itemid, clock, value)
          select ${items.load}, ${now} - 60 * age,
            case age when 700 then 99 - ${place} else age % 7 end
          from generate_series(1, 9 * 1440) age;
        insert into history_uint (itemid, clock, value)
          select ${items.queue}, ${now} - 600 * age, 5 + ${place} from generate_series(1, 300) age;
        insert into history_text (itemid, clock, value)
          select ${items.note}, ${now} - 60 * age, 'line ' || age
            from generate_series(1, 250) age;`,
      );
      const trends = ["", "_uint"].map(
        (type) => `
        insert into trends${type} select itemid, clock / 3600 * 3600, count(*), min(value),
          avg(value), max(value)
          from history${type} join items using (itemid)
          where type = 2 and clock < ${now - (now % HOUR)} group by 1, 2;`,
      );
      await lab.sql([...series, ...trends].join(""));
    });

    const ask = async (target, command) => {
      const { data, meta, warnings } = await through(target).cli(command);
      const text = JSON.stringify({ data, warnings, partial: meta.partial });
      return JSON.parse(text.replaceAll(target.url, ""));
    };

    test.each([
      ["load --last 24h", { max: 99, count: 1440 }],
      ["load --last 8d", { max: 99, count: 8 * 1440 }],
      ["queue --last 30d", { avg: 5, count: 300 }],
      ["note --last 6h", { count: 250 }],
    ])("the history of %s is as from SQL", async (words, summary) => {
      await using elastic = await elasticsearch(lab);
      const command = `metrics history web1 ${words} --to ${now}`;
      const answer = await ask(elastic, command);
      expect(answer).toMatchObject({ data: { series: [{ summary }] }, partial: false });
      expect(answer).toEqual(await ask(lab, command));
    });

    test.each([
      ["load --by max --last 24h", [99, 98]],
      ["load --by max --last 7d", [99, 98]],
      ["queue --by avg --last 24h", [6, 5]],
    ])("the ranking of %s is whole", async (words, values) => {
      await using elastic = await elasticsearch(lab);
      const { data, partial } = await ask(elastic, `metrics top ${words}`);
      expect(data.map(({ value }) => value)).toEqual(values);
      expect(partial).toBe(false);
    });

    test("values are counted without being read, except those that have no trends", async () => {
      await using elastic = await elasticsearch(lab);
      const zabbix = readerOf(sessionTo(elastic));
      const { load, note } = hosts[0].items;
      const count = (history, itemid, seconds) =>
        zabbix.count("history", {
          history,
          itemids: [itemid],
          time_from: now - seconds,
          time_till: now,
        });
      expect(await count(0, load, 8 * DAY)).toBe(8 * 1440);
      expect(elastic.bytes).toBeLessThan(50_000);
      expect(await count(0, load, 600)).toBe(10);
      expect(await count(4, note, DAY)).toBe(250);
    });
  });

  test.skipIf(lab.atLeast("7.2"))(
    "with the token in the body, no number of calls overflows nginx's buffer",
    async () => {
      const session = sessionTo(lab);
      session.server.avoidsHeader = true;
      const calls = (length) =>
        Array.from({ length }, (_, index) => ({
          method: "proxy.get",
          params: { limit: index + 1 },
        }));
      for (let length = 14; length <= 25; length++) {
        const answered = calls(length).map(() => ({ result: [] }));
        expect(await session.read(calls(length), new AbortController().signal)).toEqual(answered);
        expect(await session.write(calls(length))).toEqual(answered);
      }
    },
  );

  test.each([
    [
      "<br />\n<b>Deprecated</b>:  Optional parameter in <b>/usr/share/zabbix/CLoginForm.php</b><br />\n[]",
      "(Deprecated)",
    ],
    [
      '\nWarning: Undefined array key "sessionid" in /usr/share/zabbix/signin.php on line 9\n[]',
      "(Warning)",
    ],
    ["\nFatal error: Allowed memory size of 134217728 bytes exhausted", "ran out of memory"],
  ])("a PHP message before the JSON is called one (%#)", async (body, cause) => {
    await using proxy = await startProxy(lab, { onRequest: () => ({ status: 200, body }) });
    const { error } = await through(proxy).cli("host list");
    expect(error.message).toStartWith("PHP printed a message");
    expect(error.message).toContain(cause);
  });

  test.each([
    ["<html><title>Catalog in use</title><a href='/login'>Log in</a></html>", /not JSON-RPC$/],
    ["", /gave an empty reply$/],
  ])("a reply that shows no cause is given none (%#)", async (body, message) => {
    await using proxy = await startProxy(lab, { onRequest: () => ({ status: 200, body }) });
    expect((await through(proxy).cli("host list")).error.message).toMatch(message);
  });

  // Last, since the lab does not recover from it.
  test("a frontend whose database is down says so", async () => {
    await lab.stopDatabase();
    for (const command of ["problems list", "doctor"]) {
      expect((await through(lab).cli(command)).error).toMatchObject({
        code: "ZABBIX_API_ERROR",
        message: expect.stringMatching(/frontend cannot work: .*(database|connection to server)/),
      });
    }
  });
});
