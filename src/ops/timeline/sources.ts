import type { Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { configurationChanges } from "./queries/changes.ts";

export const reachOf = (_: Context, scope: Scope, __: Window): Scope => scope;

export async function changeDrafts(context: Context, window: Window, scope: Scope) {
  const changes = await configurationChanges(context, scope, window);
  return changes.map((entry) => ({ clock: Date.parse(entry.time) / 1000, entry }));
}
