import type { Ui } from "../core/ui.ts";
import { formatDuration } from "../domain/time.ts";
import { cleanText } from "../domain/untrusted.ts";

/**
 * Shortens text from Zabbix. It is cleaned first, so that the cut cannot leave half a credential
 * unrecognised.
 */
export function clip(text: string, most = 120): string {
  const letters = [...cleanText(text)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/** For a table cell or field, which stays empty if there is no duration. */
export const duration = (seconds: number | null | undefined): string =>
  typeof seconds === "number" ? formatDuration(seconds) : "";

export const windowTitle = (
  ui: Ui,
  title: string,
  { from, to }: { from: string; to: string },
): string => `${ui.paint("bold", title)}  ${ui.time(from)} to ${ui.time(to)}`;
