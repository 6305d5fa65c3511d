// The ten questions on which this product is compared with the fastest task-level peer.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { LARGE, type Lab } from "../../lab/index.ts";
import { product } from "../../test/support/product.ts";
import type { Bench, Part } from "../bench.ts";
import { answerOf, connectPeer, type Input } from "../channels.ts";
import {
  type Figures,
  geometricMean,
  type Link,
  measure,
  printTable,
  slowLink,
} from "../measure.ts";

type Score = Pick<Figures, "roundTrips" | "requests" | "characters">;

interface Question {
  title: string;
  tool: string;
  input: Input;
  /**
   * zabbix-ai-cli 0.1.1 by the same method, on another machine and another estate of the same size.
   */
  recorded: Score;
}

function questionsFor(event: string): Question[] {
  const { host, stockHost, historyItem } = LARGE;
  const rows: [string, string, Input, number, number, number][] = [
    ["problems, first 50", "zabbix_problems", {}, 3.3, 3, 20_485],
    ["problems of one host (3)", "zabbix_problems", { host }, 4.2, 4, 1428],
    [
      "hosts by fragment (25)",
      "zabbix_hosts",
      { search: LARGE.hostFragment, limit: 25 },
      2.1,
      2,
      4647,
    ],
    ["host status, stock", "zabbix_host_status", { host: stockHost }, 17, 45, 664],
    ["host investigate, stock", "zabbix_host_investigate", { host: stockHost }, 17.5, 47, 9215],
    ["latest values (25 of 40)", "zabbix_metrics_latest", { host, limit: 25 }, 12, 28, 12_250],
    [
      "history, 24 h of one item",
      "zabbix_metrics_history",
      { host, search: historyItem.key, last: "24h" },
      4.4,
      4,
      27_564,
    ],
    ["alert why, nothing sent", "zabbix_alert_why", { event }, 22.3, 21, 11_027],
    ["unreachable (12)", "zabbix_unreachable", {}, 3.1, 3, 5337],
    ["maintenance list (1)", "zabbix_maintenance_list", {}, 2.1, 2, 590],
  ];
  return rows.map(([title, tool, input, roundTrips, requests, characters]) => ({
    title,
    tool,
    input,
    recorded: { roundTrips, requests, characters },
  }));
}

const cells = ({ roundTrips, requests, characters }: Score): (string | number)[] => [
  roundTrips.toFixed(2),
  requests,
  characters,
];

const overall = (scores: Score[]): Score => ({
  roundTrips: geometricMean(scores.map(({ roundTrips }) => roundTrips)),
  requests: scores.reduce((sum, { requests }) => sum + requests, 0),
  characters: geometricMean(scores.map(({ characters }) => characters)),
});

async function undeliveredEvent(lab: Lab): Promise<string> {
  const hostids = await lab.hostId(LARGE.host);
  const query = { hostids, search: { name: LARGE.undeliveredProblem } };
  const [problem] = await lab.rpc<{ eventid: string }[]>("problem.get", query);
  return String(problem?.eventid);
}

async function repeated(
  link: Link,
  client: Client,
  { tool, input }: Question,
  runs: number,
): Promise<Score> {
  await answerOf(client, tool, input);
  return measure(link, runs, () => () => answerOf(client, tool, input));
}

async function compareQuestions(bench: Bench): Promise<void> {
  await using link = await slowLink(await bench.lab("large"));
  const peer = bench.options.peer ? await connectPeer(bench.options.peer, link) : undefined;
  await using server = await product(link.target).mcp();
  const runs = bench.runs(15);
  const results: { title: string; ours: Score; theirs: Score }[] = [];
  for (const question of questionsFor(await undeliveredEvent(link.lab))) {
    if (!bench.wants(question.title)) continue;
    const ours = await repeated(link, server.client, question, runs);
    const theirs = peer ? await repeated(link, peer, question, runs) : question.recorded;
    results.push({ title: question.title, ours, theirs });
  }
  await peer?.close();

  results.push({
    title: "Geometric mean; requests in total",
    ours: overall(results.map(({ ours }) => ours)),
    theirs: overall(results.map(({ theirs }) => theirs)),
  });
  const who = peer ? "Peer, same run" : "Peer, recorded";
  const sizes = ["Requests", "Characters"];
  printTable(
    "Ten repeated questions",
    ["Question", "Round trips", ...sizes, `${who}: round trips`, ...sizes],
    results.map(({ title, ours, theirs }) => [title, ...cells(ours), ...cells(theirs)]),
  );
}

export const part: Part = {
  summary: "ten repeated questions beside the fastest peer, on the large estate",
  run: compareQuestions,
};
