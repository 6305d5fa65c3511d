// Whether a comma in a typed list separates two names, or is part of one.
import { invalid } from "../core/errors.ts";
import { rejoin } from "../core/lists.ts";
import { foldCase } from "../domain/patterns.ts";
import { parseTagTest } from "../domain/tags.ts";
import type { Reader } from "./client/reader.ts";
import { searchFor, tagFilter } from "./lookups.ts";

export type Named = "host" | "hostgroup" | "template";

export async function namesBetweenCommas(
  zabbix: Reader,
  object: Named,
  texts: string[][],
): Promise<string[]> {
  const lookUp = async (): Promise<string[]> => {
    const rows = await zabbix.get(object, { output: ["name"], ...searchFor(",", "name") });
    const known = new Set(rows.map(({ name }) => foldCase(name)));
    return texts.flatMap((pieces) => rejoin(pieces, (text) => known.has(foldCase(text))));
  };
  const separate = texts.flat().map((piece) => piece.trim());
  return zabbix.remembered(`commas ${object} ${JSON.stringify(texts)}`, lookUp, separate);
}

async function isTagInUse(zabbix: Reader, text: string): Promise<boolean> {
  const query = { tags: tagFilter([text.replace("!=", "=")]), limit: 1 };
  const found = await Promise.all(
    ["problem", "host", "trigger", "item", "template"].map((object) => {
      const id = object === "problem" ? "eventid" : `${object}id`;
      return zabbix.get(object, { output: [id], ...query });
    }),
  );
  return found.some(({ length }) => length > 0);
}

const hasValue = (piece: string): boolean => parseTagTest(piece.trim()).test !== "exists";

/** `pieces` are a tag with a value, and the bare words after it. */
async function readTagRun(zabbix: Reader, pieces: string[]): Promise<string[]> {
  const [first = "", ...bare] = pieces.map((piece) => piece.trim());
  if (bare.length === 0) return [first];
  const whole = pieces.join(",").trim();
  const [isOneTag, ...inUse] = await Promise.all(
    [whole, ...bare].map((text) => isTagInUse(zabbix, text)),
  );
  if (isOneTag) return [whole];
  if (inUse.every(Boolean)) return [first, ...bare];
  throw invalid(
    `the comma in '${whole}' may separate tags or be part of a value, and Zabbix has neither`,
    `give ${JSON.stringify([whole])} for one tag, or ${JSON.stringify([first, ...bare])} for several`,
  );
}

export async function tagsBetweenCommas(zabbix: Reader, texts: string[][]): Promise<string[]> {
  const runs: string[][] = [];
  for (const pieces of texts) {
    let open: string[] | undefined;
    for (const piece of pieces) {
      if (open && !hasValue(piece)) {
        open.push(piece);
        continue;
      }
      runs.push([piece]);
      open = hasValue(piece) ? runs.at(-1) : undefined;
    }
  }
  return (await Promise.all(runs.map((run) => readTagRun(zabbix, run)))).flat();
}
