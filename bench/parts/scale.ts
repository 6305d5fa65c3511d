import type { Part } from "../bench.ts";
import { heavyCases, measureCases, printCases, usualCase } from "../cases.ts";
import { type Cell, judged, printTable } from "../measure.ts";

const GROWING = ["triage", "problems.list", "report", "alert.coverage"];
const MOST_GROWTH = 5;

const WEEK_GOALS: Record<string, number> = {
  "metrics top by max, 7 d": 9,
  "metrics top by time-to-full": 6.8,
};

export const part: Part = {
  summary: "a week over 2,000 hosts, and ten times the estate",
  async run(bench) {
    const channels = ["stdio"] as const;
    const weeks = heavyCases()
      .filter(({ title }) => title in WEEK_GOALS)
      .map((week) => ({ ...week, goal: WEEK_GOALS[week.title] }));
    const onLarge = { seed: "large", runs: 3, channels } as const;
    printCases("A week over 2,000 hosts", await measureCases(bench, weeks, onLarge));

    const cases = GROWING.map(usualCase);
    const large = await measureCases(bench, cases, onLarge);
    const huge = await measureCases(bench, cases, { ...onLarge, seed: "huge" });
    const rows = large.map(({ of, stdio: less }, index): Cell[] => {
      const more = huge[index]?.stdio;
      if (!less || !more) return [of.title, "**failed**"];
      const growth = more.roundTrips / less.roundTrips;
      const times = [less.roundTrips, more.roundTrips, growth].map((figure) => figure.toFixed(1));
      const costs = [more.bytes / 1000, more.phpMs, more.databaseMs, more.peakMb ?? ""];
      return [of.title, ...times, judged(growth, MOST_GROWTH), ...costs];
    });
    const costs = ["kB read", "PHP ms", "Database ms", "Peak MB"];
    const headings = ["Round trips", "2,000 hosts", "20,000 hosts", "Ratio", "Goal", ...costs];
    printTable("Ten times the estate", headings, rows);
  },
};
