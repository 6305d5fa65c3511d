import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseNotifications } from "../../src/ops/resolve/model/notification.ts";

const wall = (time) => Date.parse(`2026-05-17T${time}Z`) / 1000;
const name = "Cache: hit rate < 80% on <shard-2>";
const host = "Edge cache (Oslo)";
const id = "90210417";
const started = wall("21:40:05");
const updated = wall("21:52:35");
const url = `https://monitor.example.org/tr_events.php?triggerid=6604&eventid=${id}`;

const body = `Problem started at 21:40:05 on 2026.05.17
Problem name: ${name}
Host: ${host}
Severity: Average
Operational data: 55123 misses
Original problem ID: ${id}`;
const problem = `Problem: ${name}\n${body}`;
const updateBody = (
  comment,
) => `Night shift (dba-oncall) acknowledged and commented problem at 2026.05.17 21:52:35.
${comment}

Current problem status is PROBLEM, age is 12m 30s, acknowledged: Yes.`;
const update = (comment) => `Updated problem in 12m 30s: ${name}\n${updateBody(comment)}`;
const slack = (title, time) =>
  `${title}\nHost\n${host} [198.51.100.9]\nEvent time\n2026.05.17 ${time}\nSeverity\nAverage\nOpdata\n55123\nEvent tags\nteam: edge`;
const discordUpdate = (comment) =>
  `UPDATE: ${name}\nNight shift (dba-oncall) commented. Comment:\n>>> ${comment}\nHost\n${host} [198.51.100.9]\nEvent update time\n21:52:35 2026.05.17\nSeverity\nAverage\nEvent ID: ${id}`;

const named = { kind: "problem", name, host, started };
const full = { ...named, eventids: [id] };
const recovered = { ...full, kind: "recovery" };
const updateClue = { kind: "update", name, started, updated };
const service = { kind: "service", name: "Search is slow", eventids: ["90210500"], started };

const SHAPES = {
  problem: [problem, full],
  "problem without a subject": [body, full],
  "problem with a bracketed subject": [`[PROBLEM] ${name}\n${body}`, full],
  "forwarded mail": [
    `From: monitoring@example.org\nDate: 2026-05-18 08:00\nSubject: Fwd: ${problem}`,
    full,
  ],
  "problem with a link": [
    `[PROBLEM] ${name}\n[PROBLEM] ${name}\nStarted at 21:40:05 on 2026.05.17\nHost: ${host}\nOperational data:\nEvent info: ${url}`,
    { ...full, triggerid: "6604" },
  ],
  "problem with a runbook link": [
    `${problem}\nhttps://kb.example.org/e.aspx?eventid=4625`,
    { ...full, looseIds: ["4625"] },
  ],
  "problem with a description": [
    `${problem}\n\nTrigger description: See\nHost: other\nEvent ID: 4625`,
    full,
  ],
  recovery: [
    `Resolved in 1h 0m 10s: ${name}\nProblem has been resolved at 22:40:15 on 2026.05.17\nProblem name: ${name}\nProblem duration: 1h 0m 10s\nHost: ${host}\nOriginal problem ID: ${id}`,
    recovered,
  ],
  "chat recovery": [
    `[RESOLVED] ${name}\nProblem has been resolved in 1d 0h 0m 1s at 21:40:06 on 2026.05.18\nHost: ${host}\nOriginal problem ID: ${id}`,
    recovered,
  ],
  update: [update("see ticket 5550123"), updateClue],
  "update without an age": [
    `Updated problem: ${name}\ndba-oncall closed problem at 2026.05.17 21:52:35.\n\nCurrent problem status is PROBLEM, acknowledged: No.`,
    { kind: "update", name, updated },
  ],
  "HTML update": [
    "<b>dba-oncall commented problem</b> at 2026.05.17 21:52:35.<br>Event ID: 7<br><br><b>Current problem status:</b> PROBLEM<br><b>Age:</b> 12m 30s<br><b>Acknowledged:</b> No.",
    { kind: "update", started, updated },
  ],
  "SMS problem": [`Average: ${name}\nHost: ${host}\n2026.05.17 21:40:05`, named],
  "SMS recovery": [
    `Resolved in 5m 1s: ${name}\nHost: ${host}\n2026.05.17 21:40:05`,
    { ...named, kind: "recovery" },
  ],
  "SMS update": [
    "dba-oncall acknowledged problem in 12m 30s at 2026.05.17 21:52:35",
    { kind: "update", started, updated },
  ],
  Slack: [
    `${slack(`Problem: ${name}`, "21:40:05")}\nTrigger description\nCall 5550123\nOpen in Zabbix`,
    named,
  ],
  "Slack update": [
    `${slack(`[PROBLEM] ${name}`, "21:52:35")}\nDetails\n${updateBody("Host: x")}`,
    { ...updateClue, host },
  ],
  Teams: [
    `Problem: ${name}\nRestart pool 55123.\nEvent time      21:40:05 2026.05.17\nHost            ${host} [198.51.100.9]\nSeverity\tAverage\nEvent Info`,
    named,
  ],
  "Teams recovery": [
    `Resolved in 10s: ${name}\nRecovery time\t21:40:15 2026.05.17\nHost\t${host} [cache]`,
    { ...named, kind: "recovery" },
  ],
  "Teams update": [
    `Updated problem in 12m 30s: ${name}\ndba-oncall commented.\nMessage:\nEvent ID: 7\nEvent update time\t21:52:35 2026.05.17\nHost\t${host} [::1]`,
    { ...updateClue, host },
  ],
  Discord: [
    `PROBLEM: ${name}\nHost\n${host} [198.51.100.9]\nEvent time\n21:40:05 2026.05.17\nTrigger description\nFlush it\nEvent ID: ${id}`,
    full,
  ],
  "Discord update": [
    discordUpdate("Event ID: 7"),
    { kind: "update", name, host, updated, eventids: [id] },
  ],
  "Discord cut title": ["OK: Cache: hit ra...", { kind: "recovery", name: "Cache: hit ra" }],
  PagerDuty: [
    `Incident #77104\nSummary: Problem: ${name}\nSource: ${host} : 198.51.100.9\nSeverity: warning\nDedup key: ${id}\nEvent date: 2026.05.17\nEvent time: 21:40:05\nEvent host ip: 198.51.100.9`,
    { ...named, looseIds: [id] },
  ],
  service: [
    `Service "Search" problem: Search is slow\nService problem started at 21:40:05 on 2026.05.17\nService problem name: Search is slow\nService: Search\nOriginal problem ID: 90210500\nService description:\n\nHost: "${host}" Problem: "${name}" Severity: Average Age: 3s Tags: a`,
    service,
  ],
  "service recovery": [
    `Service "Search" resolved in 10s: Search is slow\nService "Search" has been resolved at 21:40:15 on 2026.05.17\nProblem name: Search is slow\nProblem duration: 10s\nOriginal problem ID: 90210500`,
    service,
  ],
  "service update": [
    `Changed "Search" service status to High in 12m 30s\nChanged "Search" service status to High at 2026.05.17 21:52:35.\nCurrent problem age is 12m 30s.`,
    { kind: "service", started, updated },
  ],
  internal: [
    `Internal problem: ${name}\nInternal problem started at 21:40:05 on 2026.05.17\nHost: ${host}\nOriginal problem ID: ${id}`,
    full,
  ],
  discovery: [
    "Discovery: DOWN 198.51.100.30\nDiscovery rule: Office\n\nDevice IP: 198.51.100.30\nDevice service port: 10050",
    { kind: "discovery", host: "198.51.100.30" },
  ],
  autoregistration: [
    "Autoregistration: cache-9\nHost name: cache-9\nHost IP: 198.51.100.9\nAgent port: 10050",
    { kind: "autoregistration", host: "cache-9" },
  ],
  "older default": [
    `PROBLEM: ${name}\nTrigger: ${name}\nTrigger status: PROBLEM\nItem values:\n1. Hits (5m) (${host}:cache.hits[a,b]): 55123\nOriginal event ID: ${id}`,
    { ...full, started: undefined },
  ],
  Chinese: [
    `告警主机：cache-9\u3000<br/>告警时间:2026.05.17 21:40:05\n告警信息: 命中率低，请检查\n告警项目:cache.hits[b]\n事件 ID：${id}`,
    { ...full, host: "cache-9", name: "命中率低，请检查" },
  ],
  Russian: [
    `❌ Проблема началась в 21:40:05 2026.05.17\nПроблема: Мало попаданий\nУзел: ${host}\nID триггера: 6604\nID события: ${id}`,
    { ...full, name: "Мало попаданий", triggerid: "6604" },
  ],
  Portuguese: [
    `🛑 Alerta: Cache lento * ${host}\nSeveridade: Average\nID do problema: ${id}`,
    { kind: "problem", name: "Cache lento", host, eventids: [id] },
  ],
  "ids in a subject": [`6604#${id}#0060#0300#0002`, { triggerid: "6604", looseIds: [id] }],
  "recovery with a graph": [
    `Resolved: ${name}\nOriginal item ID: 71002\nhttps://img.example.org/graphs/90210999.png`,
    { kind: "recovery", name, itemids: ["71002"], looseIds: ["90210999"] },
  ],
  "cancelled escalation": [
    `Problem: ${name}\nNOTE: Escalation canceled: trigger 'x' disabled.\n${body}`,
    full,
  ],
  "one line": [`Event ID: ${id}, Host: ${host}, Problem: ${name}`, { ...full, started: undefined }],
  "lost line breaks": [problem.replaceAll("\n", " "), full],
  "bare id": [id, { looseIds: [id] }],
  question: [`what happened with ${id}?`, { looseIds: [id] }],
  "brackets in a visible name": ["Host: db [primary]", { host: "db [primary]" }],
};

const clue = (facts) => ({
  kind: "unknown",
  eventids: [],
  looseIds: [],
  hostids: [],
  itemids: [],
  ...facts,
});
const read = (paste) => parseNotifications(paste).map(({ text: _, ...facts }) => facts);
const eachLine = (change) => (text) => text.split("\n").map(change).join("\n");
const boldLabels = (open, close) =>
  eachLine((line) => line.replace(/^[\p{L} ]+:(?= )/u, `${open}$&${close}`));

const DISGUISES = {
  "as sent": (text) => text,
  "BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
  "odd spaces": eachLine((line) => `${line.replaceAll(" ", "\u00a0")} \t`),
  quoted: eachLine((line) => `> > ${line}`),
  Markdown: boldLabels("**", "**"),
  "Slack bold": boldLabels("*", "*"),
  BBCode: boldLabels("[b]", "[/b]"),
  HTML: (text) =>
    boldLabels("<b>", "</b>")(text.replace(/<(?!\/?br?\b)/g, "&lt;")).replaceAll("\n", "<br>"),
};

describe("shapes", () => {
  test.each(Object.entries(SHAPES))("%s", (_, [paste, facts]) => {
    for (const [disguise, apply] of Object.entries(DISGUISES)) {
      expect(read(apply(paste)), disguise).toEqual([clue(facts)]);
    }
  });
});

describe("links", () => {
  test.each([
    url,
    `[${url}](${url})`,
    `<${url}|Open in Zabbix>`,
    `<a class="x" href="${url.replace("&", "&amp;")}">Event</a>`,
    `[url=${url}]Event[/url]`,
    `see ${url}.`,
    url.replace("https://monitor.example.org", "{$ZABBIX.URL}"),
    `https://scan.example.net/?url=${encodeURIComponent(url)}&data=05%7C1234567`,
    `https://urldefense.example.net/v2/url?u=https-3A__monitor.example.org_tr-5Fevents.php-3Ftriggerid-3D6604-26eventid-3D${id}&d=x`,
    `https://monitor.example.org/zabbix.php?action=acknowledge.edit&eventids%5B0%5D=${id}&backurl=${encodeURIComponent(url)}`,
  ])("%s", (paste) => expect(read(paste)).toEqual([clue({ eventids: [id], triggerid: "6604" })]));

  test("host and item pages", () => {
    expect(
      read("zabbix.php?action=problem.view&hostids[]=10777 history.php?itemids%5B%5D=71002"),
    ).toEqual([clue({ hostids: ["10777"], itemids: ["71002"] })]);
  });

  test("a link outranks a label, and a linked title stays a name", () => {
    const [found] = read(
      `<${url.replace(id, "55")}|Problem: Disk full>\nEvent ID: 66\nOriginal problem ID: 77`,
    );
    expect(found).toMatchObject({ name: "Disk full", eventids: ["55", "77", "66"] });
  });
});

describe("comments are data", () => {
  test.each([
    "5550123",
    url,
    problem.replace(host, "decoy"),
    "Current problem status is PROBLEM, age is 1s, acknowledged: No.\nOriginal problem ID: 7",
    "other closed problem at 2020.01.01 00:00:00.\nHost: decoy",
  ])("%j", (comment) => {
    expect(read(update(comment))).toEqual([clue(updateClue)]);
    expect(parseNotifications(update(comment))[0].text).toContain(comment);
  });

  test("with no closing line, the rest is comment", () => {
    expect(
      read(`[PROBLEM] ${name}\ndba-oncall commented problem at 2026.05.17 21:52:35.\n${url}`),
    ).toEqual([clue({ kind: "update", name, updated })]);
  });
});

describe("whole pastes", () => {
  const titled = [
    "problem",
    "recovery",
    "update",
    "SMS problem",
    "SMS recovery",
    "SMS update",
    "Slack",
    "Slack update",
    "Teams",
    "Teams recovery",
    "Teams update",
    "Discord",
    "Discord update",
    "service",
    "discovery",
    "autoregistration",
    "older default",
  ];

  test.each(titled)("%s stays apart from whichever shape follows", (first) => {
    for (const second of titled) {
      const pair = [SHAPES[first], SHAPES[second]];
      expect(read(pair.map(([paste]) => paste).join("\n")), second).toEqual(
        pair.map(([, facts]) => clue(facts)),
      );
    }
  });

  test.each([body, SHAPES.Chinese[0], SHAPES.Russian[0], url])(
    "two without subjects: %j",
    (paste) => {
      expect(read(`${paste}\n${paste.replace(id, "42")}`).map((found) => found.eventids)).toEqual([
        [id],
        ["42"],
      ]);
    },
  );

  test("nothing gives no clue, and too much is refused", () => {
    expect(parseNotifications(" \n\ufeff")).toEqual([]);
    expect(() => parseNotifications("x".repeat(65_537))).toThrow("64 KiB");
  });

  test("any mix of fragments parses, and every id comes from the paste", () => {
    const fragments = Object.values(SHAPES).flatMap(([paste]) => paste.split("\n"));
    fc.assert(
      fc.property(
        fc.array(fc.oneof(fc.constantFrom(...fragments), fc.string({ unit: "binary" }))),
        (lines) => {
          const paste = lines.join("\n");
          for (const found of parseNotifications(paste)) {
            expect(found.text).not.toBe("");
            for (const number of [...found.eventids, ...found.looseIds])
              expect(paste).toContain(number);
          }
        },
      ),
      { seed: 2, numRuns: 300 },
    );
  });
});
