// Edits lines in place, since writing parsed TOML back would drop the user's comments.
import { invalid } from "../core/errors.ts";
import { isToml } from "./files.ts";

export interface TomlEdit {
  /** Empty for the top level. */
  table: string[];
  /** Without a key, the whole table is removed. */
  key?: string;
  /** Without a value, the key is removed. */
  value?: string | number | boolean | string[];
}

type Table = Record<string, unknown>;

const isHeader = (line: string): boolean => /^\s*\[[\w\s."'-]+\]\s*(#.*)?$/.test(line);
const isRemark = (line: string): boolean => /^\s*(#.*)?$/.test(line);
const pathOf = (header: string): string => header.replace(/#.*|[\s"'[\]]/g, "");

/** A table's lines from `start`, less the remarks that lead into the next table. */
function endOfTable(lines: string[], start: number): number {
  const next = lines.findIndex((line, index) => index >= start && isHeader(line));
  let end = next < 0 ? lines.length : next;
  while (end > start && isRemark(lines[end - 1] as string)) end--;
  return end;
}

function removeTable(lines: string[], path: string): void {
  for (let at = lines.length - 1; at >= 0; at--) {
    const line = lines[at] as string;
    if (isHeader(line) && `${pathOf(line)}.`.startsWith(`${path}.`))
      lines.splice(at, endOfTable(lines, at + 1) - at);
  }
}

function setKey(lines: string[], path: string, key: string, value: TomlEdit["value"]): void {
  let header = lines.findIndex((line) => isHeader(line) && pathOf(line) === path);
  if (path !== "" && header < 0) {
    if (value === undefined) return;
    header = lines.push(...(lines.length > 0 ? [""] : []), `[${path}]`) - 1;
  }
  const end = endOfTable(lines, header + 1);
  const assigns = new RegExp(`^\\s*["']?${key}["']?\\s*=`);
  const at = lines.findIndex((line, index) => index > header && index < end && assigns.test(line));
  const entry =
    value === undefined ? [] : [`${key} = ${JSON.stringify(value).replaceAll('","', '", "')}`];
  if (at < 0) {
    lines.splice(
      end,
      0,
      ...entry,
      ...(end === 0 && entry.length > 0 && lines.length > 0 ? [""] : []),
    );
    return;
  }
  let length = 1;
  while (at + length < end && !isToml(lines.slice(at, at + length).join("\n"))) length++;
  const old = lines.slice(at, at + length).join("\n");
  const remark = [...old.matchAll(/\s*#/g)].find(({ index }) => isToml(old.slice(0, index)));
  lines.splice(at, length, ...entry.map((line) => line + (remark ? old.slice(remark.index) : "")));
}

function applyToData(data: Table, { table, key, value }: TomlEdit): void {
  const path = key === undefined ? table : [...table, key];
  let parent = data;
  for (const name of path.slice(0, -1)) {
    if (!Object.hasOwn(parent, name)) parent[name] = {};
    parent = parent[name] as Table;
  }
  parent[path.at(-1) as string] = value;
}

const withoutEmptyTables = (data: unknown): unknown =>
  JSON.parse(JSON.stringify(data), (key, value) =>
    key && JSON.stringify(value) === "{}" ? undefined : value,
  );

/** The edited text is parsed again, so that a layout this cannot follow is refused and not damaged. */
export function editToml(text: string, edits: TomlEdit[], path: string): string {
  const lines = text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/);
  const intended = Bun.TOML.parse(text) as Table;
  for (const edit of edits) {
    applyToData(intended, edit);
    // A key that is removed may itself be a table with a section of its own.
    if (edit.value === undefined)
      removeTable(lines, [...edit.table, edit.key ?? []].flat().join("."));
    if (edit.key !== undefined) setKey(lines, edit.table.join("."), edit.key, edit.value);
  }
  const edited = [...lines, ""].join(text.includes("\r\n") ? "\r\n" : "\n");
  if (
    isToml(edited) &&
    Bun.deepEquals(withoutEmptyTables(Bun.TOML.parse(edited)), withoutEmptyTables(intended))
  ) {
    return edited;
  }
  throw invalid(
    `${path} is laid out in a way that cannot be edited safely`,
    "give each profile a [profiles.NAME] section",
  );
}
