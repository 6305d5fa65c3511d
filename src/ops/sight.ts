import type { Context } from "../zabbix/context.ts";

/** Zabbix leaves out what a token may not read, and does not say that it has. */
export async function warnOfHidden(context: Context, things: string): Promise<void> {
  if (!(await context.zabbix.seesEverything()))
    context.warn(`This covers only the ${things} that this token may read.`);
}

/** A total over the estate is only a total over what the token sees, and must say so. */
export const warnOfLimitedSight = (context: Context): Promise<void> =>
  warnOfHidden(context, "hosts, problems and maintenance");
