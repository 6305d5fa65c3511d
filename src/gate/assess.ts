// Works out what a plan would do from its calls and from Zabbix, whichever operation made it.
import type { WriteScope } from "../config/config-file.ts";
import { unique } from "../core/collections.ts";
import { type ApiCall, NOTHING_TO_UNDO, type Undo, whyLasting } from "../domain/change.ts";
import type { Context } from "../zabbix/context.ts";
import { type Problem, problemsHiddenBy, unlessUnreadable } from "./effects/hidden-problems.ts";
import { lostResourceEffects } from "./effects/lost-resources.ts";
import { hostMacrosHarm, macroHarm, triggerHarm } from "./effects/macros.ts";
import { hostNamesIn, reachOf, subjectIds } from "./effects/reach.ts";
import { maintenanceSilences, type Silence, suppressionSeconds } from "./effects/silence.ts";
import {
  assessCall,
  isId,
  objectOf,
  type Risk,
  recordsOf,
  rowsOf,
  stopsCollection,
  verbOf,
  writeRule,
} from "./methods.ts";
import type { Effects } from "./rule.ts";
import { REASONS } from "./write-table.ts";

/** One part of what a call does. */
type Finding = Partial<Silence> & { harm?: string; hasUnseenHosts?: boolean };

export interface Assessment {
  /** Absent for a plan with no calls. */
  scope?: WriteScope;
  risk: Risk;
  effects: Effects;
  hostids: string[];
  hiddenProblems: Problem[];
}

async function reachFinding(context: Context, call: ApiCall): Promise<Finding> {
  const { zabbix } = context;
  const rows = recordsOf(call.params);
  const stopping = rows.filter((row) => stopsCollection(call.method, row));
  const [reach, stopped, problems] = await Promise.all([
    reachOf(zabbix, call),
    stopping.length > 0 ? reachOf(zabbix, { ...call, params: stopping }) : undefined,
    unlessUnreadable(context, problemsHiddenBy(zabbix, call)),
  ]);
  return { ...reach, stoppedHostids: stopped?.hostids, problems };
}

/** `harm` is the write table's verdict, which the objects themselves can clear. */
async function examinedHarm({ zabbix }: Context, call: ApiCall, harm?: string) {
  if (/^usermacro\.(create|update|delete)$/.test(call.method)) return macroHarm(zabbix, call);
  if (harm === REASONS.macro && call.method === "host.update") return hostMacrosHarm(zabbix, call);
  const mayHoldIt = harm === REASONS.revealsMacro && /^trigger\w*\.update$/.test(call.method);
  return mayHoldIt ? triggerHarm(zabbix, call) : harm;
}

async function findingsOf(context: Context, call: ApiCall, harm?: string): Promise<Finding[]> {
  const { zabbix } = context;
  const { method } = call;
  const object = objectOf(method);
  if (object === "event") return [{ harm, silenceSeconds: suppressionSeconds(call, context.now) }];
  if (object === "maintenance") return [{ harm }, ...(await maintenanceSilences(context, call))];
  return Promise.all([
    examinedHarm(context, call, harm).then((own) => ({ harm: own })),
    reachFinding(context, call),
    object === "discoveryrule" ? lostResourceEffects(zabbix, call) : {},
  ]);
}

/** Zabbix can tell nothing yet about the triggers of hosts that the same plan creates. */
function isOnNewHosts({ method, params }: ApiCall, calls: ApiCall[]): boolean {
  if (method !== "trigger.create") return false;
  const created = calls.filter((call) => call.method === "host.create");
  const names = created.flatMap((call) => recordsOf(call.params)).map(({ host }) => host);
  const used = recordsOf(params).flatMap(hostNamesIn);
  return used.every((name) => names.includes(name));
}

function countObjects(calls: ApiCall[]): number {
  const created = calls.filter(({ method }) => verbOf(method) === "create");
  const existing = calls.flatMap((call) =>
    subjectIds(call).map((id) => `${objectOf(call.method)} ${id}`),
  );
  return created.flatMap(({ params }) => rowsOf(params)).length + unique(existing).length;
}

export async function assess(context: Context, calls: ApiCall[], undo: Undo): Promise<Assessment> {
  const classes = calls.map((call) => assessCall(call, { raw: false }));
  const [scope, ...otherScopes] = unique(classes.map((own) => own.scope));
  if (otherScopes.length > 0) throw new Error("a plan holds calls of different scopes");
  const found = calls.map(async (call, index): Promise<Finding[]> => {
    const harm = classes[index]?.person;
    return isOnNewHosts(call, calls) ? [{ harm }] : findingsOf(context, call, harm);
  });
  const findings = (await Promise.all(found)).flat();

  const hostsIn = (field: "hostids" | "stoppedHostids"): string[] =>
    unique(findings.flatMap((finding) => finding[field] ?? []));
  const hostids = hostsIn("hostids");
  const longest = (field: "silenceSeconds" | "noDataSeconds"): number =>
    Math.max(0, ...findings.map((finding) => finding[field] ?? 0));
  const isExempt = calls.every(({ method }) => writeRule(method, { raw: false }).isExempt);
  return {
    scope,
    risk: classes.some(({ risk }) => risk === "destructive") ? "destructive" : "write",
    effects: {
      harm: findings.find(({ harm }) => harm)?.harm,
      lasting: whyLasting(undo),
      isExempt,
      hosts: hostids.length,
      objects: countObjects(calls),
      stoppedHosts: hostsIn("stoppedHostids").length,
      hasUnseenHosts: findings.some(({ hasUnseenHosts }) => hasUnseenHosts),
      silenceSeconds: longest("silenceSeconds"),
      noDataSeconds: longest("noDataSeconds"),
    },
    hostids: hostids.filter(isId),
    hiddenProblems: findings.flatMap(({ problems }) => problems ?? []),
  };
}

/**
 * Starts the reads that assessing these calls needs, so that they share the planner's request. It
 * decides nothing: the plan's real calls are assessed, and whatever was not foreseen is read then.
 */
export function foresee(context: Context, calls: ApiCall[]): void {
  assess(context, calls, NOTHING_TO_UNDO).catch(() => {});
}
