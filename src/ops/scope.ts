import { invalid } from "../core/errors.ts";
import { DAY } from "../domain/calendar.ts";
import { resolveWindow, type WindowInput } from "../domain/instants.ts";
import { formatDuration, type Window } from "../domain/time.ts";
import type { Context } from "../zabbix/context.ts";
import { hostLink } from "../zabbix/links.ts";
import type { Scope } from "../zabbix/lookups.ts";

const LONGEST_WINDOW = 400 * DAY;

export function boundedWindow(
  input: WindowInput,
  defaultLast: string,
  { now, zone }: Context,
): Window {
  const window = resolveWindow(input, defaultLast, now, zone);
  if (window.to - window.from <= LONGEST_WINDOW) return window;
  throw invalid(
    `the window is ${formatDuration(window.to - window.from)} long, and the longest is ${formatDuration(LONGEST_WINDOW)}`,
    "use a shorter last, or a later from",
  );
}

export const soleHostLink = (context: Context, { hostids }: Scope): string | undefined =>
  hostids?.length === 1 ? hostLink(context, hostids[0] as string) : undefined;
