import { abridge, plural, unique } from "../../core/collections.ts";
import { type Severity, severityName } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { mediaTypeOf } from "./model/routes.ts";
import type { Rules } from "./model/rules.ts";
import { type Estate, readEstate, type Supposition } from "./queries/estate.ts";
import { closingCorrelations } from "./queries/rules.ts";
import type { Example } from "./queries/trigger-counts.ts";
import { judgeKinds, type Kind, type Outlook } from "./reasons/coverage.ts";
import { namedUsers, type Reason, type ReasonCode } from "./reasons/reason.ts";

const MAX_HOSTS_NAMED = 5;
const MAX_RECIPIENTS_NAMED = 5;

interface Tally {
  /** The worst among its triggers. */
  severity: Severity;
  triggers: number;
  hosts: string[];
  /** Set when `hosts` holds only the first of them. */
  host_count?: number;
}

export interface Cause extends Tally, Pick<Reason, "message" | "fix" | "also"> {
  /** Left out if the trigger was deleted while the estate was being read. */
  example?: Example;
}

export interface Gap extends Tally {
  code: ReasonCode;
  /** These triggers count as unknown rather than uncovered. */
  uncertain?: true;
  causes: Cause[];
  /** Set when `causes` holds only the worst of them. */
  cause_count?: number;
}

/** People whom one action would tell in the same way, of the same triggers. */
export interface Recipients {
  users: string[];
  user_count?: number;
  media_type: string;
  /** From the problem's start to their first message. */
  after_seconds: number;
  action: string;
  /** The lowest of which they would be told. */
  min_severity: Severity;
  triggers: number;
}

export interface Coverage {
  at: string;
  summary: Record<Outlook["state"], number>;
  gaps: Gap[];
  recipients: Recipients[];
  /** Set when `recipients` holds only the first of them. */
  recipient_count?: number;
}

const severityOf = ({ firings }: Kind): number => firings[0].severity;
const triggerCount = (kinds: Kind[]): number => kinds.reduce((sum, { size }) => sum + size, 0);

/** The worst group comes first, then the largest. `kinds` must be sorted worst first. */
const groupedBy = (kinds: Kind[], keyOf: (outlook: Outlook) => string): [Kind, ...Kind[]][] =>
  ([...Map.groupBy(kinds, ({ outlook }) => keyOf(outlook)).values()] as [Kind, ...Kind[]][]).sort(
    (a, b) => severityOf(b[0]) - severityOf(a[0]) || triggerCount(b) - triggerCount(a),
  );

function tally(kinds: [Kind, ...Kind[]]): Tally {
  const names = new Set<string>();
  for (const { firings } of kinds)
    for (const { hosts } of firings) for (const { name } of hosts) names.add(name);
  return {
    severity: severityName(severityOf(kinds[0])),
    triggers: triggerCount(kinds),
    hosts: [...names.values().take(MAX_HOSTS_NAMED)],
    host_count: names.size > MAX_HOSTS_NAMED ? names.size : undefined,
  };
}

const reasonOf = ({ outlook }: Kind): Reason => outlook.reason as Reason;

export function gapsOf(
  kinds: Kind[],
  maxCauses: number,
  exampleOf: Estate["exampleOf"],
): Promise<Gap[]> {
  async function causeOf(alike: [Kind, ...Kind[]]): Promise<Cause> {
    const { message, fix, also } = reasonOf(alike[0]);
    return { message, fix, also, ...tally(alike), example: await exampleOf(alike[0].firings[0]) };
  }
  async function gapOf(gap: [Kind, ...Kind[]]): Promise<Gap> {
    const causes = groupedBy(gap, ({ reason }) => `${reason?.message} ${reason?.fix}`);
    return {
      code: reasonOf(gap[0]).code,
      uncertain: gap[0].outlook.state === "unknown" || undefined,
      ...tally(gap),
      causes: await Promise.all(causes.slice(0, maxCauses).map(causeOf)),
      cause_count: causes.length > maxCauses ? causes.length : undefined,
    };
  }
  const hostidOf = ({ firings }: Kind): number => Number(firings[0].hosts[0]?.hostid);
  const missed = kinds
    .filter(({ outlook }) => outlook.state !== "covered")
    .sort((a, b) => severityOf(b) - severityOf(a) || hostidOf(a) - hostidOf(b));
  return Promise.all(
    groupedBy(missed, ({ state, reason }) => `${state} ${reason?.code}`).map(gapOf),
  );
}

/** Those who are told soonest come first, then those who are told of most. */
export function whoIsTold(kinds: Kind[], rules: Rules): Recipients[] {
  type Way = Pick<Recipients, "action" | "media_type" | "after_seconds">;
  const people = new Map<string, { way: Way; username: string; told: Set<Kind> }>();
  for (const kind of kinds) {
    for (const route of kind.outlook.open) {
      const { username } = route.user;
      const way = {
        media_type: mediaTypeOf(route, rules)?.name ?? "",
        after_seconds: route.step.at - kind.firings[0].clock,
        action: route.action.name,
      };
      const key = [username, ...Object.values(way)].join("\n");
      people.getOrInsertComputed(key, () => ({ way, username, told: new Set() })).told.add(kind);
    }
  }
  const rows = [...people.values()].map(({ way, username, told }) => {
    const lowest = [...told].reduce((level, kind) => Math.min(level, severityOf(kind)), Infinity);
    const shared = {
      ...way,
      min_severity: severityName(lowest),
      triggers: triggerCount([...told]),
    };
    return { username, shared };
  });
  return [...Map.groupBy(rows, ({ shared }) => JSON.stringify(shared)).values()]
    .map((alike) => ({
      ...namedUsers(alike.map(({ username }) => username).sort(), MAX_RECIPIENTS_NAMED),
      ...(alike[0] as (typeof rows)[number]).shared,
    }))
    .sort((a, b) => a.after_seconds - b.after_seconds || b.triggers - a.triggers);
}

function warnOfUntriggeredHosts(
  context: Context,
  estate: Estate,
  { minSeverity }: Supposition,
): void {
  const { hostids, firings } = estate;
  if (hostids.length === 0) context.warn("No monitored host is in scope, so nothing can fire.");
  const without = new Set(hostids);
  for (const { hosts } of firings) for (const { hostid } of hosts) without.delete(hostid);
  if (without.size === 0) return;
  const have = plural(without.size, "monitored host has", "monitored hosts have");
  context.warn(`${have} no enabled trigger${minSeverity ? " of that severity" : ""}.`);
}

/** What `covered` does not promise. */
function warnOfCovered(context: Context, covered: Kind[], rules: Rules, closing: string[]): void {
  if (covered.length === 0) return;
  const delayed = covered.filter(
    ({ outlook, firings }) => !outlook.open.some(({ step }) => step.at === firings[0].clock),
  );
  if (delayed.length > 0) {
    const reach = plural(
      triggerCount(delayed),
      "covered trigger reaches",
      "covered triggers reach",
    );
    context.warn(`${reach} someone only at a later step, within an hour.`);
  }
  const used = unique(
    covered.flatMap(({ outlook }) => outlook.open.map((route) => mediaTypeOf(route, rules))),
  );
  const failing = used.flatMap((type) => (type?.isFailing ? type.name : []));
  if (failing.length > 0) {
    const failed = `its latest attempt by ${abridge(failing)} failed`;
    context.warn(`Covered means that Zabbix would try to send, and ${failed}.`);
  }
  if (closing.length > 0) {
    const named = abridge(closing);
    context.warn(`Not taken into account: correlation rules that close new problems (${named}).`);
  }
}

export async function answerCoverage(
  context: Context,
  where: { host?: string; group?: string },
  supposition: Supposition,
  limit: number,
): Promise<Coverage> {
  const scope = await findScope(context, where);
  const [estate, closing, seesAll] = await Promise.all([
    readEstate(context, scope, supposition),
    context.optional("the correlation rules", closingCorrelations(context)),
    context.zabbix.seesEverything(),
  ]);
  const kinds = judgeKinds(estate.firings, estate.rules, seesAll);
  const {
    covered = [],
    uncovered = [],
    unknown = [],
  } = Object.groupBy(kinds, ({ outlook }) => outlook.state);
  warnOfUntriggeredHosts(context, estate, supposition);
  warnOfCovered(context, covered, estate.rules, closing ?? []);
  if (!seesAll) {
    const sight = "This token sees only some hosts, actions and recipients";
    context.incomplete(`${sight}, so it can prove no gap in the alerting.`);
  }
  const recipients = whoIsTold(kinds, estate.rules);
  return {
    at: rfc3339(supposition.at ?? context.now),
    summary: {
      covered: triggerCount(covered),
      uncovered: triggerCount(uncovered),
      unknown: triggerCount(unknown),
    },
    gaps: await gapsOf(kinds, limit, estate.exampleOf),
    recipients: recipients.slice(0, limit),
    recipient_count: recipients.length > limit ? recipients.length : undefined,
  };
}
