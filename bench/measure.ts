import type { LabProxy } from "../test/support/proxy.ts";

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export async function milliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The unit of time: an empty call through the same proxy. */
export const emptyRoundTrip = ({ url }: LabProxy): Promise<number> =>
  milliseconds(async () => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "apiinfo.version", params: {} });
    const headers = { "content-type": "application/json-rpc" };
    await (await fetch(`${url}/api_jsonrpc.php`, { method: "POST", headers, body })).text();
  });

export interface Figures {
  ms: number;
  roundTrips: number;
  requests: number;
  characters: number;
}

/**
 * Medians of `runs` answers. Each run is paired with an empty round trip, so that a busy moment slows both.
 * `prepare` is not timed, and returns the question, which returns the answer's text.
 */
export async function measure(
  proxy: LabProxy,
  runs: number,
  prepare: (run: number) => Promise<() => Promise<string>> | (() => Promise<string>),
): Promise<Figures> {
  const samples: Figures[] = [];
  for (let run = 0; run < runs; run++) {
    const ask = await prepare(run);
    const unit = await emptyRoundTrip(proxy);
    proxy.reset();
    let characters = 0;
    const ms = await milliseconds(async () => {
      characters = (await ask()).length;
    });
    samples.push({ ms, roundTrips: unit, requests: proxy.requests, characters });
  }
  const middle = (figure: keyof Figures): number => median(samples.map((sample) => sample[figure]));
  return {
    ms: middle("ms"),
    roundTrips: middle("ms") / middle("roundTrips"),
    requests: middle("requests"),
    characters: middle("characters"),
  };
}

export function printTable(title: string, headings: string[], rows: (string | number)[][]): void {
  const cell = (value: string | number): string =>
    typeof value === "number" ? Math.round(value).toLocaleString("en") : value;
  const lines = [headings, headings.map(() => "---"), ...rows].map(
    (row) => `| ${row.map(cell).join(" | ")} |`,
  );
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

export const residentMegabytes = (pid: number): number =>
  Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", String(pid)]).stdout.toString()) / 1024;
