import type { Suggest } from "../core/errors.ts";
import type { Output, System } from "../core/system.ts";
import type { Ui } from "../core/ui.ts";
import { localZone } from "../execute/attempt.ts";
import { layoutUi } from "../view/ui.ts";

function hasColour({ env }: System, { isTerminal }: Output): boolean {
  if (env.NO_COLOR) return false;
  return isTerminal ? env.TERM !== "dumb" : (env.FORCE_COLOR ?? "0") !== "0";
}

export function createUi(system: System, output: Output, command: Suggest, clockOffset = 0): Ui {
  return layoutUi({
    width: Math.max(40, system.columns() || Number(system.env.COLUMNS) || 120),
    hasColour: hasColour(system, output),
    zone: localZone,
    command,
    clockOffset,
  });
}
