// `--cases FOLDER` adds recorded incidents to the made-up ones; `--only model` needs no Zabbix.
import { mean } from "../../src/domain/statistics.ts";
import { product } from "../../test/support/product.ts";
import type { Bench, Part } from "../bench.ts";
import { type Case, readCases } from "../changed/cases.ts";
import { placeByModel, placesByProduct } from "../changed/places.ts";
import { containerCases } from "../changed/synthetic.ts";
import { type Cell, printTable } from "../measure.ts";

const MADE_UP = { model: 200, product: 4 };

/** The share of cases with the fault among the first 1, 3 and 5, and its mean over 1 to 5. */
function scores(places: number[]): Cell[] {
  const shares = [1, 2, 3, 4, 5].map((most) => mean(places.map((place) => Number(place <= most))));
  const [first, , third, , fifth] = shares;
  return [places.length, first, third, fifth, mean(shares)].map((share, column) =>
    column === 0 ? `${share}` : (share as number).toFixed(2),
  );
}

async function onZabbix(bench: Bench, cases: Case[]): Promise<number[]> {
  const lab = await bench.lab("small");
  return placesByProduct(lab, product(lab).data, cases);
}

export const part: Part = {
  summary: "how high metrics changed ranks the faulty host of known incidents",
  async run(bench) {
    const { cases: folder } = bench.options;
    const rows: Cell[][] = [];
    for (const judge of (["model", "product"] as const).filter((name) => bench.wants(name))) {
      const sets = { "Made-up containers": containerCases(MADE_UP[judge]) };
      if (folder) Object.assign(sets, { [folder]: readCases(folder) });
      for (const [name, cases] of Object.entries(sets)) {
        const places = judge === "model" ? cases.map(placeByModel) : await onZabbix(bench, cases);
        rows.push([name, judge, ...scores(places)]);
      }
    }
    const shares = ["First", "In the first 3", "In the first 5", "Avg@5"];
    printTable("The faulty host's place", ["Incidents", "Ranked by", "Cases", ...shares], rows);
  },
};
