// A spreadsheet's CSV as rows of hosts, however it was saved.
import type * as Csv from "csv-parse/sync";
import { invalid, messageOf } from "../../../core/errors.ts";
import { nearest } from "../../../core/spelling.ts";
import { plainName } from "../../../domain/names.ts";

export const MOST_ROWS = 5000;

/** Each column, with other headings that people and the web UI give it. */
const HEADINGS = {
  host: ["hostname", "technicalname"],
  name: ["visiblename", "displayname"],
  groups: ["group", "hostgroup", "hostgroups"],
  templates: ["template", "linkedtemplates"],
  tags: ["tag"],
  macros: ["macro"],
  address: ["ip", "ipaddress", "dns", "dnsname"],
  port: [],
  interface: ["interfacetype"],
  proxy: ["monitoredby"],
  like: [],
};
const DELIMITERS = [",", ";", "\t", "|"];
/** A byte-order mark, or the end of the code block that a chat puts around a file. */
const WRAPPING = /^\ufeff|(?<=[\r\n])```\s*$/g;
const LINES_ABOVE_HEADER = 50;

export type Column = keyof typeof HEADINGS;
export const COLUMNS = Object.keys(HEADINGS) as Column[];
/** These may be spread over several columns. */
const LISTS: Column[] = ["groups", "templates", "tags", "macros"];

export interface SheetRow {
  /** Where it starts in the file, from 1. */
  line: number;
  /** An empty cell is absent. */
  cells: Partial<Record<Column, string>>;
  /** Why the row cannot be read as it stands. */
  fault?: string;
}

export interface Sheet {
  rows: SheetRow[];
  /** The headings that name no column. */
  unused: string[];
}

interface Line {
  line: number;
  values: string[];
}

function columnOf(heading: string): Column | undefined {
  const word = plainName(heading).replace(/[^\p{L}\d]/gu, "");
  return COLUMNS.find((column) => [column, ...HEADINGS[column]].includes(word));
}

/** Spreadsheets put an apostrophe before text that would otherwise be taken for a formula. */
const cellText = (value: string): string => value.trim().replace(/^'(?=[=+\-@])/, "");

function parseLines(text: string, delimiter: string): Line[] {
  const { parse }: typeof Csv = require("csv-parse/sync");
  const options = { delimiter, relax_column_count: true, relax_quotes: true, ltrim: true };
  const records: string[][] = parse(text, options);
  let next = 1;
  return records.map((values) => {
    const line = next;
    next += values.join("").split("\n").length;
    return { line, values: values.map(cellText) };
  });
}

/** The header is the line that names the most columns, under the delimiter that makes it do so. */
function findHeader(lines: string[]): { at: number; delimiter: string } {
  const readings = lines.slice(0, LINES_ABOVE_HEADER).flatMap((line, at) =>
    DELIMITERS.map((delimiter) => {
      const columns = line.split(delimiter).flatMap((heading) => columnOf(heading) ?? []);
      return { at, delimiter, known: columns.includes("host") ? new Set(columns).size : 0 };
    }),
  );
  const [best] = readings.sort((a, b) => b.known - a.known);
  if (best?.known) return best;
  throw invalid(
    "the file has no header with a column named host",
    `start it with a line such as host,address,groups,templates; the columns are ${COLUMNS.join(", ")}`,
  );
}

function rowOf(
  { line, values }: Line,
  headings: string[],
  columns: (Column | undefined)[],
): SheetRow {
  const row: SheetRow = { line, cells: {} };
  for (const [index, value] of values.entries()) {
    const column = columns[index];
    if (value === "") continue;
    if (index > headings.findLastIndex(Boolean))
      row.fault = "it has more cells than the header; quote a cell that holds the separator";
    if (!column) continue;
    if (value.includes("\ufffd")) row.fault = "it is not UTF-8 text; save the file as CSV UTF-8";
    if (row.cells[column] === undefined) row.cells[column] = value;
    else if (LISTS.includes(column)) row.cells[column] += `\n${value}`;
    else if (row.cells[column] !== value)
      row.fault = `two of its cells give the ${column}; keep one`;
  }
  return row;
}

/** A misspelt heading would drop its column from every row. Short words are too alike to tell. */
function requireNoSlip(unused: string[], columns: (Column | undefined)[]): void {
  const absent = COLUMNS.filter((column) => !columns.includes(column));
  for (const heading of unused.filter(({ length }) => length > 5)) {
    const meant = nearest(heading, absent);
    if (meant)
      throw invalid(
        `the heading '${heading}' looks like a slip for ${meant}`,
        "correct or remove it",
      );
  }
}

export function readSheet(csv: string): Sheet {
  const lines = csv.replace(WRAPPING, "").split(/\r\n?|\n/);
  const { at, delimiter } = findHeader(lines);
  // Blanking what is above the header keeps the line numbers, and a title's stray quote out.
  const text = lines.fill("", 0, at).join("\n");
  let parsed: Line[];
  try {
    parsed = parseLines(text, delimiter);
  } catch (error) {
    throw invalid(`the file is not valid CSV: ${messageOf(error)}`, "close every quote that opens");
  }
  const [header, ...body] = parsed.filter(({ values }) => values.some(Boolean));
  const headings = header?.values ?? [];
  const columns = headings.map(columnOf);
  // Files that were joined together repeat their header.
  const records = body.filter(({ values }) => values.join() !== headings.join());
  if (records.length > MOST_ROWS)
    throw invalid(`the file has ${records.length} rows, and the most is ${MOST_ROWS}`, "split it");
  if (records.length === 0) throw invalid("the file has a header and no rows");
  const unused = headings.filter((heading, index) => heading !== "" && !columns[index]);
  requireNoSlip(unused, columns);
  return { rows: records.map((record) => rowOf(record, headings, columns)), unused };
}
