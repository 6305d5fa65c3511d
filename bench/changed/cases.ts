// Incidents with a known faulty host, read from a folder in the layout of the PetShop data set.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import type { Point } from "../../src/domain/series.ts";
import type { Window } from "../../src/domain/time.ts";

export interface CaseSeries {
  host: string;
  name: string;
  points: Point[];
}

export interface Case {
  name: string;
  /** The host where the fault was injected; absent for a quiet period. */
  faulty?: string;
  baseline: Window;
  window: Window;
  series: CaseSeries[];
}

interface Table {
  clocks: number[];
  columns: { host: string; name: string; cells: string[] }[];
}

/** Three rows name each column's service, metric and statistic; a fourth names the clock. */
function readTable(path: string): Table {
  const text = Buffer.from(Bun.gunzipSync(readFileSync(path))).toString();
  const [hosts = [], metrics = [], statistics = [], , ...rows] = parse(text) as string[][];
  const columns = hosts.map((host, index) => ({
    host,
    name: `${metrics[index]} ${statistics[index]}`,
    cells: rows.map((row) => row[index] ?? ""),
  }));
  return { clocks: rows.map(([clock]) => Number(clock)), columns: columns.slice(1) };
}

const pointsOf = (cells: string[], clocks: number[]): Point[] =>
  cells.flatMap((cell, index) =>
    cell === "" ? [] : { clock: clocks[index] as number, value: Number(cell) },
  );

function readCase(folder: string, file: string): Case {
  const path = join(folder, file);
  const { target, root_cause } = JSON.parse(readFileSync(path, "utf8"));
  const incident = readTable(path.replace(/json$/, "csv.gz"));
  const normal = readTable(join(dirname(path), "normal.csv.gz"));

  // The normal period was recorded at another time, and is moved to end just before the incident.
  const [from = 0, second = 0] = incident.clocks;
  const shift = from - (second - from) - (normal.clocks.at(-1) as number);
  const normalClocks = normal.clocks.map((clock) => clock + shift);
  const series = incident.columns
    .filter(({ name }) => !target || name === `${target.metric} ${target.agg}`)
    .map(({ host, name, cells }) => {
      const earlier = normal.columns.find((own) => own.host === host && own.name === name);
      const before = pointsOf(earlier?.cells ?? [], normalClocks);
      return { host, name, points: [...before, ...pointsOf(cells, incident.clocks)] };
    });
  return {
    name: file.replace(".json", ""),
    faulty: root_cause.node,
    baseline: { from: normalClocks[0] as number, to: from - 1 },
    window: { from, to: incident.clocks.at(-1) as number },
    series,
  };
}

export const readCases = (folder: string): Case[] =>
  [...new Bun.Glob("**/issue_*.json").scanSync(folder)]
    .sort()
    .map((file) => readCase(folder, file));
