import { stringify } from "csv-stringify/sync";
import { isRecord, unique } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";

type Row = Record<string, unknown>;

const NUMBER = /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i;
/** A spreadsheet runs a cell that starts with one of these, in ASCII or full width. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

const isRows = (value: unknown): value is Row[] => Array.isArray(value) && value.every(isRecord);

/** The data if it is a list, else the member that is paged, else its longest list of rows. */
function rowsOf(data: unknown, rowsIn: string | undefined): Row[] {
  if (isRows(data)) return data;
  const record = isRecord(data) ? data : {};
  const members = rowsIn ? [record[rowsIn]] : Object.values(record);
  const [rows] = members.filter(isRows).sort((a, b) => b.length - a.length);
  if (rows) return rows;
  throw invalid("this answer holds no list of rows to write as CSV", "use --output json");
}

/** A member of a member gets a column of its own, such as `summary.max`. */
function flatten(row: Row, prefix = ""): [string, unknown][] {
  return Object.entries(row).flatMap(([key, value]) =>
    isRecord(value) ? flatten(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}

function cellText(value: unknown): string {
  if (value === undefined) return "";
  if (value === null) return "unknown";
  if (Array.isArray(value)) return value.map(cellText).join("; ");
  return isRecord(value) ? JSON.stringify(value) : String(value);
}

const asText = (cell: string): string =>
  FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : cell;

export function renderCsv(data: unknown, rowsIn: string | undefined): string {
  const rows = rowsOf(data, rowsIn).map((row) => new Map(flatten(row)));
  if (rows.length === 0) return "";
  const columns = unique(rows.flatMap((row) => [...row.keys()]));
  const cells = rows.map((row) => columns.map((column) => cellText(row.get(column))));
  // Where a spreadsheet splits at semicolons, an unquoted one could start a formula.
  return stringify(
    [columns, ...cells].map((line) => line.map(asText)),
    { quoted_match: /;/ },
  );
}
