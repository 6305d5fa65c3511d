// The ten questions on which this product is compared with the fastest task-level peer.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { LARGE, type Lab } from "../lab/index.ts";
import { product } from "../test/support/product.ts";
import type { LabProxy } from "../test/support/proxy.ts";
import { answerOf, connectPeer, type Input } from "./clients.ts";
import { type Figures, geometricMean, measure, printTable } from "./measure.ts";

type Score = Omit<Figures, "ms">;

interface Question {
  title: string;
  tool: string;
  input: Input;
  /** zabbix-ai-cli 0.1.1 by the same method, on another machine and another estate of the same size. */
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

export async function compareQuestions(
  lab: Lab,
  proxy: LabProxy,
  event: string,
  runs: number,
  peerCommand?: string,
): Promise<void> {
  const target = { url: proxy.url, token: lab.token };
  const user = product(target);
  const peer = peerCommand ? await connectPeer(peerCommand, target) : undefined;
  await using server = await user.mcp();
  const results: { title: string; scores: Score[] }[] = [];
  for (const { title, tool, input, recorded } of questionsFor(event)) {
    const warm = async (client: Client): Promise<Figures> => {
      await answerOf(client, tool, input);
      return measure(proxy, runs, () => () => answerOf(client, tool, input));
    };
    const repeated = await warm(server.client);
    // A connection that has reached Zabbix, but has never heard the names in the question.
    const fresh: Client[] = [];
    const first = await measure(proxy, Math.ceil(runs / 2), async () => {
      const { client } = await user.mcp();
      fresh.push(client);
      await answerOf(client, "zabbix_maintenance_list", { search: "nothing" });
      return () => answerOf(client, tool, input);
    });
    await Promise.all(fresh.map((client) => client.close()));
    results.push({ title, scores: [repeated, first, peer ? await warm(peer) : recorded] });
  }
  await peer?.close();

  const totals = [0, 1, 2].map((column) =>
    overall(results.map(({ scores }) => scores[column] as Score)),
  );
  const rows = [...results, { title: "Geometric mean; requests in total", scores: totals }];
  const who = peer ? "Peer, same run" : "Peer, recorded";
  printTable(
    "Ten questions",
    [
      "Question",
      "Round trips",
      "Requests",
      "Characters",
      "First time: round trips",
      "Requests",
      `${who}: round trips`,
      "Requests",
      "Characters",
    ],
    rows.map(({ title, scores }) => [title, ...scores.flatMap(cells).toSpliced(5, 1)]),
  );
}
