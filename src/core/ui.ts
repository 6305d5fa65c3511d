import type { Suggest } from "./errors.ts";

/** A paragraph of a page. Empty ones are left out, so `condition && block` works. */
export type Block = string | false | null | undefined;
export type Cell = string | number | false | null | undefined;
export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan" | "magenta";

/** The terminal as a view sees it. */
export interface Ui {
  width: number;
  zone: string;
  /** Columns by heading. The widest wrap to fit; one that is empty in every row is left out. */
  table<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => Cell>): string;
  /** Aligned labels and values. Empty values are left out, and null reads "unknown". */
  fields(values: Record<string, Cell>): string;
  /** A heading over a body, or nothing if the body is empty. */
  section(title: string, body: Block): Block;
  bullets(lines: readonly string[], marker?: string): string;
  paint(style: Style, text: string): string;
  /** Text that opens an address when clicked, where the terminal allows it. */
  link(text: string, url: string): string;
  severity(name: string): string;
  /** How far an RFC 3339 time is from now, such as `3d 4h`. */
  age(time: string): string;
  /** An RFC 3339 time in the local zone. */
  time(time: string): string;
  command: Suggest;
}

export const progressText = (stage: string, done?: number, total?: number): string =>
  total ? `${stage} (${done} of ${total})` : stage;
