import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { readClues } from "../../src/ops/resolve/model/clues.ts";
import { readAgainst } from "../../src/ops/resolve/model/evidence.ts";
import { hostPhrases, namePhrases } from "../../src/ops/resolve/model/mentions.ts";
import { fold, plainLines } from "../../src/ops/resolve/model/paste.ts";
import { judge } from "../../src/ops/resolve/model/verdict.ts";

const at = (time) => Date.parse(`2026-05-17T${time}Z`) / 1000;
const now = at("23:00:00");
const NAME = "Cache: hit rate < 80% on <shard-2>";
const edge = { hostid: "1", host: "edge", name: "Edge cache (Oslo)" };
const edge10 = { hostid: "2", host: "edge10", name: "edge10" };
const known = [edge, edge10].flatMap(({ hostid, host }) => ({ text: host, hostids: [hostid] }));

const problem = (eventid, host, started, more) => ({
  eventid,
  objectid: `660${host.hostid}0`,
  name: NAME,
  isOfService: false,
  started: at(started),
  updates: [],
  hosts: [host],
  ...more,
});
const EVENTS = [
  problem("90041", edge, "19:40:05", { recovery: { eventid: "90042", clock: at("19:52:35") } }),
  problem("90043", edge, "20:40:05"),
  problem("90044", edge10, "19:40:05"),
  problem("90045", edge, "21:03:11", { name: "Fan failed", objectid: "66099" }),
];

const folded = (paste) => plainLines(paste).map(fold).join("\n");
const read = (paste) => readAgainst(folded(paste), EVENTS, known);
/** The certain event's id, or else the candidates'. */
function answer(paste, setting) {
  const { fits, doubts } = judge(read(paste), {
    now,
    seesEverything: true,
    isCut: false,
    ...setting,
  });
  const ids = fits.map(({ event }) => event.eventid);
  return doubts.length === 0 && ids.length === 1 ? ids[0] : ids.sort();
}

describe("what clients do to a message changes nothing", () => {
  const sent = `Problem name: ${NAME}\nHost: ${edge.name}\nEnded: 21:52:35 on 2026.05.17`;
  const eachLine = (change) => sent.split("\n").map(change).join("\n");
  const bold = (open, close) => eachLine((line) => line.replace(/^[\w ]+:/, `${open}$&${close}`));
  test.each(
    Object.entries({
      "BOM and CRLF": `\ufeff${sent.replaceAll("\n", "\r\n")}`,
      "odd spaces": sent.replaceAll(" ", "\u00a0"),
      quoted: eachLine((line) => `> > ${line}`),
      Markdown: bold("**", "**"),
      "Telegram's escapes": sent.replace(/[-.()]/g, "\\$&"),
      BBCode: bold("[b]", "[/b]"),
      HTML: sent.replaceAll("<", "&lt;").replaceAll("\n", "<br>"),
      JSON: JSON.stringify({ text: sent }).replaceAll("<", "\\u003c"),
      "one line": sent.replaceAll("\n", " "),
      "full-width signs": sent.replaceAll(": ", "： "),
    }),
  )("%s", (_, paste) => expect(answer(paste)).toBe("90041"));
});

describe("links", () => {
  const url = "https://z.example/tr_events.php?triggerid=66010&eventid=90041";
  test.each([
    `[${url}](${url})`,
    `<${url}|Open in Zabbix>`,
    `<a class="x" href="${url.replace("&", "&amp;")}">Event</a>`,
    `[url=${url}]Event[/url]`,
    `see ${url}.`,
    url.replace("https://z.example", "{$ZABBIX.URL}"),
    `https://scan.example.net/?url=${encodeURIComponent(url)}&data=05%7C1234567`,
    "https://urldefense.example.net/v2/url?u=https-3A__z.example_tr-5Fevents.php-3Ftriggerid-3D66010-26eventid-3D90041&d=x",
    `https://z.example/zabbix.php?action=acknowledge.edit&eventids%5B0%5D=90041&backurl=${encodeURIComponent(url)}`,
  ])("%s", (paste) => expect(answer(paste)).toBe("90041"));

  test("a scanner's wrapping does not hide which Zabbix it is", () => {
    const { links } = read(`https://scan.example.net/?url=${encodeURIComponent(url)}`);
    expect(links).toMatchObject([{ site: "z.example" }]);
  });

  test("one to another trigger disagrees", () => {
    expect(answer(url.replace("66010", "77777"))).toEqual(["90041"]);
  });
});

describe("certainty", () => {
  test.each([
    ["a host is not found in a longer one", `${NAME} edge10`, "90044"],
    ["firings an hour apart tie", `${NAME} edge 2026.05.17 21:40:05`, ["90041", "90043"]],
    ["no time, and an earlier firing", `${NAME} edge`, ["90041", "90043"]],
    ["a recovery leaves out what is open", `OK\n${NAME} edge`, "90041"],
    ["a recovery of what is open", "OK\nFan failed edge", ["90045"]],
    ["an id on another host", `${NAME} edge10 event id 90043`, ["90044"]],
    [
      "an id with another firing's time",
      `${NAME} edge, event id 90043, 19:52:35`,
      ["90041", "90043"],
    ],
    [
      "an id with a time before its problem",
      "Fan failed edge #90045 2026.05.01 10:00:00",
      ["90045"],
    ],
    ["a ticket's number is no id", `${NAME} edge ticket #90041`, ["90041", "90043"]],
    ["the time of sending", "Fan failed edge 2026.05.17 21:03:14", "90045"],
    ["another time", "Fan failed edge 2026.05.17 21:09:14", ["90045"]],
    ["a date alone that is not its own", "Fan failed edge 2026.04.01 10:00", ["90045"]],
    ["another duration", `Resolved in 3m 2s: ${NAME} edge`, ["90041"]],
    ["an unknown host beside a known one", "Fan failed\nHost: ghost\nvia edge", ["90045"]],
    ["a number that is another problem's id", "Fan failed edge, 90043 rpm", "90045"],
    ["an id with another problem's name", "Fan failed edge, event id 90043", ["90043", "90045"]],
    ["two notifications", `${NAME} edge10 #90044\nFan failed edge`, ["90044", "90045"]],
    ["a problem and its recovery", `${NAME} edge #90041\nOK ${NAME} edge #90042`, "90041"],
  ])("%s", (_, paste, expected) => expect(answer(paste)).toEqual(expected));

  test("the server's zone tells firings an hour apart", () => {
    expect(answer(`${NAME} edge 2026.05.17 21:40:05`, { serverZone: "Europe/Oslo" })).toBe("90041");
  });

  test("a name alone is not certain if the token may not see every host", () => {
    expect(answer("Problem: Fan failed")).toBe("90045");
    expect(answer("Problem: Fan failed", { seesEverything: false })).toEqual(["90045"]);
  });

  test("a firing that ended over a week ago is no rival", () => {
    expect(answer(`${NAME} edge`, { now: now + 8 * 86_400 })).toBe("90043");
  });
});

test("parts of times, addresses and quantities are no numbers", () => {
  const { numbers } = readClues("2026.05.17 21:40:05 192.0.2.41 12.5 80% 5m 3s eth0 id:44,45");
  expect(numbers).toEqual(["44", "45"]);
});

test("a long paste gives a bounded number of phrases, and says so", () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index} of node${index}`);
  for (const { phrases, isCut } of [hostPhrases(lines), namePhrases(lines)]) {
    expect(phrases.length).toBeLessThan(10_000);
    expect(isCut).toBe(true);
  }
});

test("noise around a host and a name never makes another host's problem certain", () => {
  const noise = fc.string({ unit: "binary" });
  const property = fc.property(noise, noise, (before, after) => {
    expect(["90041", "90043", "90045"]).not.toContain(
      answer(`${before}\n${NAME} edge10\n${after}`),
    );
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});
