import type { Ui } from "../../core/ui.ts";

export const fixLine = (ui: Ui, fix: string, indent: number): string =>
  ui.bullets([fix], `${" ".repeat(indent)}${ui.paint("cyan", "fix:")} `);
