// Edits TOML in place, since writing parsed TOML back would drop the user's comments.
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

const COMMENTS_ABOVE_A_TABLE = /(?<=^|\n)(?:[ \t]*(?:#.*)?\r?\n)+(?=[ \t]*\[)/g;
const FENCES = /^\[__fence\d+\]\r?\n/gm;

function applyEdits(data: Table, edits: TomlEdit[]): Table {
  for (const { table, key, value } of edits) {
    const path = key === undefined ? table : [...table, key];
    let parent = data;
    for (const name of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, name)) parent[name] = {};
      parent = parent[name] as Table;
    }
    const last = path.at(-1) as string;
    if (value === undefined) delete parent[last];
    else parent[last] = value;
  }
  return data;
}

const withoutEmptyTables = (data: unknown): unknown =>
  JSON.parse(JSON.stringify(data), (key, value) =>
    key && JSON.stringify(value) === "{}" ? undefined : value,
  );

/** The library would write a new table inline, where people expect a section. */
function withSections(text: string, edits: TomlEdit[], newline: string): string {
  let extended = text;
  for (const { table, value } of edits) {
    const data = Bun.TOML.parse(extended) as Table;
    const existing = table.reduce<unknown>((parent, name) => (parent as Table)?.[name], data);
    if (existing || value === undefined) continue;
    const lines = [extended.trimEnd(), `[${table.join(".")}]`].filter(Boolean);
    const candidate = lines.join(newline.repeat(2)) + newline;
    if (isToml(candidate)) extended = candidate;
  }
  return extended;
}

/** The library removes a table with the comments below it, which describe the next one. */
const withFences = (text: string, newline: string): string =>
  text.replace(COMMENTS_ABOVE_A_TABLE, (comments, at) => `[__fence${at}]${newline}${comments}`);

/** The edited text is parsed again, so that a file is never damaged. */
export function editToml(text: string, edits: TomlEdit[], path: string): string {
  const { patch }: typeof import("@decimalturn/toml-patch") = require("@decimalturn/toml-patch");
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const prepared = withFences(withSections(text, edits, newLine), newLine);
  const wanted = applyEdits(Bun.TOML.parse(prepared) as Table, edits);
  const format = { newLine, bracketSpacing: false, trailingNewline: 1 };
  const edited = patch(prepared, wanted, format).replace(FENCES, "");

  const intended = withoutEmptyTables(applyEdits(Bun.TOML.parse(text) as Table, edits));
  if (isToml(edited) && Bun.deepEquals(withoutEmptyTables(Bun.TOML.parse(edited)), intended)) {
    return edited;
  }
  throw invalid(
    `${path} is laid out in a way that cannot be edited safely`,
    "give each profile a [profiles.NAME] section",
  );
}
