import type { Context } from "../zabbix/context.ts";

/** Zabbix leaves out what a token may not read, and does not say that it has. */
export async function warnOfHidden(context: Context, things: string): Promise<void> {
  if (!(await context.zabbix.seesEverything()))
    context.warn(`This covers only the ${things} that this token may read.`);
}
