import type { Ui } from "../../core/ui.ts";

/** `names` are the first of `count`. */
export const firstOf = (names: string[], count = names.length): string =>
  names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");

export const fixLine = (ui: Ui, fix: string, indent: number): string =>
  ui.bullets([fix], `${" ".repeat(indent)}${ui.paint("cyan", "fix:")} `);
