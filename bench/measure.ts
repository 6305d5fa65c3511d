import { readFileSync } from "node:fs";
import type { Lab } from "../lab/index.ts";
import { type LabProxy, startProxy } from "../test/support/proxy.ts";

export const DELAY_MS = 30;

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export async function milliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Reports what could not be measured. The benchmark goes on, and exits with 1. */
export function fail(what: string, error: unknown): undefined {
  console.error(`bench: ${what} FAILED: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}

/** A lab as it is reached over a slow network. */
export interface Link extends AsyncDisposable {
  lab: Lab;
  proxy: LabProxy;
  /** What to point the product at. */
  target: { url: string; token: string };
}

export async function slowLink(lab: Lab): Promise<Link> {
  const proxy = await startProxy(lab, { delayMs: DELAY_MS });
  const target = { url: proxy.url, token: lab.token };
  return { lab, proxy, target, [Symbol.asyncDispose]: proxy.stop };
}

/** The unit of time: an empty call through the same proxy. */
const emptyRoundTrip = ({ url }: LabProxy): Promise<number> =>
  milliseconds(async () => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "apiinfo.version", params: {} });
    const headers = { "content-type": "application/json-rpc" };
    await (await fetch(`${url}/api_jsonrpc.php`, { method: "POST", headers, body })).text();
  });

export interface Figures {
  ms: number;
  /** Of an empty call. */
  unitMs: number;
  roundTrips: number;
  requests: number;
  /** Requests that followed one another. */
  waves: number;
  /** From Zabbix. */
  bytes: number;
  /** Processor time. */
  phpMs: number;
  databaseMs: number;
  /** Of the answer. */
  characters: number;
}

/** Asks, and returns the answer's text. */
export type Question = () => Promise<string>;

/** What a request costs is booked when its database connection ends, just after the reply. */
const SETTLE_MS = 10;

async function sample({ lab, proxy }: Link, ask: Question): Promise<Omit<Figures, "roundTrips">> {
  const unitMs = await emptyRoundTrip(proxy);
  await Bun.sleep(SETTLE_MS);
  proxy.reset();
  const before = lab.cpuUsed();
  const started = performance.now();
  const { length: characters } = await ask();
  const ms = performance.now() - started;
  await Bun.sleep(SETTLE_MS);
  const after = lab.cpuUsed();
  const { requests, waves, bytes } = proxy;
  const cpu = { phpMs: after.php - before.php, databaseMs: after.database - before.database };
  return { ms, unitMs, requests, waves, bytes, characters, ...cpu };
}

/**
 * Medians of `runs` answers. Each run is paired with an empty round trip, so that a busy moment
 * slows both. `prepare` is not timed.
 */
export async function measure(
  link: Link,
  runs: number,
  prepare: (run: number) => Question | Promise<Question>,
): Promise<Figures> {
  const samples: Record<string, number>[] = [];
  for (let run = 0; run < runs; run++) samples.push(await sample(link, await prepare(run)));
  const medians = Object.keys(samples[0] ?? {}).map((figure) => [
    figure,
    median(samples.map((taken) => Number(taken[figure]))),
  ]);
  const figures = Object.fromEntries(medians) as Figures;
  return { ...figures, roundTrips: figures.ms / figures.unitMs };
}

export type Cell = string | number;

/** Numbers are rounded; pass a string to keep decimals. */
export function printTable(title: string, headings: string[], rows: Cell[][]): void {
  const text = (cell: Cell = ""): string =>
    typeof cell === "number" ? Math.round(cell).toLocaleString("en") : cell;
  const lines = [headings, headings.map(() => "---"), ...rows].map(
    (row) => `| ${headings.map((_, column) => text(row[column])).join(" | ")} |`,
  );
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

/** A goal beside whether it was met. A figure that is missing misses it. */
export const judged = (figure: number | undefined, most: number): string =>
  figure !== undefined && Number(figure.toFixed(1)) <= most
    ? `${most}: met`
    : `${most}: **missed**`;

export const residentMegabytes = (pid: number): number =>
  Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", String(pid)]).stdout.toString()) / 1024;

/** The most that a process has held. Only Linux tells. */
export function peakMegabytes(pid: number): number | undefined {
  if (process.platform !== "linux") return undefined;
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Number(status.match(/VmHWM:\s*(\d+) kB/)?.[1]) / 1024;
}
