// The answer of `triggers why`.
import { abridge, unique, uniqueBy } from "../../../core/collections.ts";
import type { Result } from "../../../core/declaration.ts";
import { invalid } from "../../../core/errors.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import { itemName } from "../../../domain/item-names.ts";
import { EXACT, matchOf } from "../../../domain/item-search.ts";
import { severityName } from "../../../domain/severity.ts";
import { formatDuration, lengthOf, rfc3339, type WindowInput } from "../../../domain/time.ts";
import type { Break } from "../../../domain/watch/facts.ts";
import type { Context } from "../../../zabbix/context.ts";
import { findHost, type HostRef } from "../../../zabbix/lookups.ts";
import { warnOfRetention } from "../../../zabbix/outages.ts";
import { explain } from "../../../zabbix/watch/explain.ts";
import { readWatch } from "../../../zabbix/watch/read.ts";
import { boundedWindow } from "../../scope.ts";
import type { ExplainedTrigger, Verdict, Why } from "../answers.ts";
import type { Trigger } from "../model/trigger.ts";
import { readConfiguration } from "../queries/configuration.ts";
import { judgeEach } from "../queries/evidence.ts";
import { type Pause, readPauses } from "../queries/pauses.ts";
import {
  type MatchedItem,
  matchTriggers,
  noSuchTrigger,
  triggerById,
  triggersOn,
} from "../queries/search.ts";
import {
  alreadyOpen,
  byReplay,
  firing,
  type Inquiry,
  inquire,
  type Judgement,
  paused,
} from "./reasons.ts";
import { identityOf, shownExpressions, thresholdsOf, warnOfGuesses } from "./shown.ts";
import { trialOf } from "./trial.ts";

const MOST_TRIGGERS = 10;
const RECENTLY = 5 * MINUTE;
/** Of several triggers, the answer follows the one whose first reason comes first here. */
const LIKELIEST_FIRST = [
  ...["fired", "already_open", "dependency_firing", "configuration_changed", "unexplained"],
  ...["host_disabled", "trigger_disabled", "item_disabled", "bad_macro", "history_off"],
  ...["item_unsupported", "maintenance_no_data", "no_trigger", "not_visible"],
  ...["condition_not_met", "no_data"],
];

export interface WhyInput extends WindowInput {
  id?: string;
  host?: string;
  search?: string;
}

interface Question {
  host: HostRef;
  triggers: Trigger[];
  /** The item most likely meant, if no trigger watches it. */
  unwatched?: MatchedItem;
}

async function findQuestion(
  context: Context,
  { id, host: hostText, search }: WhyInput,
): Promise<Question> {
  if (id !== undefined && (hostText ?? search) === undefined) {
    const trigger = await triggerById(context, id);
    return { host: trigger.hosts[0], triggers: [trigger] };
  }
  if (id !== undefined || hostText === undefined || search === undefined) {
    throw invalid(
      "give either host and search, or id",
      "search is part of a trigger's or an item's name",
    );
  }
  const host = await findHost(context, hostText);
  const hostids = [host.hostid];
  const [{ isExact, byName, items, load }] = await Promise.all([
    matchTriggers(context, { hostids }, search),
    readConfiguration(context, hostids),
  ]);
  const [likeliest] = items;
  if (byName.length === 0 && !likeliest) throw noSuchTrigger(search, { host: host.host });
  const namesItem = likeliest && matchOf(search)(likeliest)?.closeness === EXACT;
  // The whole name of one thing rules out what merely resembles it.
  const triggerids = unique([
    ...(isExact || !namesItem ? byName : []),
    ...(namesItem || !isExact ? triggersOn(items) : []),
  ]);
  if (triggerids.length > MOST_TRIGGERS) {
    context.incomplete(
      `Only the likeliest ${MOST_TRIGGERS} of ${triggerids.length} matching triggers are explained; narrow the search.`,
    );
  }
  const isUnwatched =
    likeliest?.triggers.length === 0 && (byName.length === 0 || triggerids.length === 0);
  const triggers = await load(triggerids.slice(0, MOST_TRIGGERS));
  return { host, triggers, unwatched: isUnwatched ? likeliest : undefined };
}

function withoutTrigger(
  { suggest }: Context,
  host: HostRef,
  item: MatchedItem,
  seesEverything: boolean,
): Judgement[] {
  const trying = suggest("triggers.backtest", { host: host.host, expression: "last(//KEY)>LIMIT" });
  const none: Judgement = {
    verdict: seesEverything ? "cannot_fire" : "unknown",
    code: "no_trigger",
    message: `No trigger ${seesEverything ? "" : "that this token can see "}watches "${itemName(item)}".`,
    fix: `Add one in Zabbix. To try it on past values first: ${trying}`,
  };
  const hidden: Judgement = {
    verdict: "unknown",
    code: "not_visible",
    message: "Zabbix hides a trigger that also uses a host which this token may not read.",
    fix: "Ask with a Super admin's token to be sure.",
  };
  return seesEverything ? [none] : [none, hidden];
}

/** Zabbix knows only how things are now. A fault that began after the window does not explain it. */
function beganLater({ now }: Context, { window, hasValues }: Inquiry, broken: Break): boolean {
  if (broken.since !== undefined) return broken.since > window.to;
  const stopsValues = broken.link !== "trigger" && broken.code !== "history_off";
  return stopsValues && window.to < now - RECENTLY && hasValues(window.to - RECENTLY, window.to);
}

async function judge(
  context: Context,
  inquiry: Inquiry,
  broken: Break | undefined,
  pauses: Pause[],
) {
  const fired = firing(context, inquiry);
  const [[shown], replay] = await Promise.all([
    explain(context, [broken]),
    fired ? undefined : byReplay(context, inquiry),
  ]);
  const fault: Judgement | undefined = shown && {
    ...{ verdict: "cannot_fire", code: shown.code },
    ...{ message: shown.message, fix: shown.fix },
  };
  const [during, later] =
    broken && beganLater(context, inquiry, broken) ? [undefined, fault] : [fault];
  // A present fault already says why there are no values, or why a replay has problems that Zabbix lacks.
  const addsSomething =
    !during || ["condition_not_met", "dependency_firing"].includes(replay?.code ?? "");
  const pause = fired ? undefined : paused(context, inquiry, pauses);
  const fromValues = replay?.code === "no_data" ? [pause, replay] : [replay, pause];
  const all = [
    fired ?? alreadyOpen(context, inquiry),
    during,
    ...(addsSomething ? fromValues : []),
    later,
  ];
  const { triggerid } = inquiry.trigger;
  const reasons = all.flatMap((reason) => (reason ? { ...reason, triggerid } : []));
  return {
    inquiry,
    reasons: reasons.filter(
      (reason, index) => reasons.findIndex(({ code }) => code === reason.code) === index,
    ),
  };
}

function rowOf(
  context: Context,
  { trigger, trial, recorded, closest }: Inquiry,
  verdict: Verdict,
): ExplainedTrigger {
  return {
    ...identityOf(trigger),
    verdict,
    severity: severityName(trigger.priority),
    ...shownExpressions(context, trigger),
    thresholds: thresholdsOf(context, trial.tried),
    eventid: recorded.at(-1)?.eventid,
    closest,
  };
}

function warnOfCoverage(context: Context, inquiries: Inquiry[]): void {
  const cut = inquiries.filter(({ outcome }) => outcome.isGone);
  const shortest = Math.min(...cut.map(({ outcome }) => lengthOf(outcome.window)));
  if (cut.length === 0) return;
  const names = abridge(cut.map(({ trigger }) => `"${trigger.name}"`));
  context.incomplete(
    `Earlier history is gone, so only the last ${formatDuration(shortest)} were replayed for ${names}.`,
  );
}

export async function answerWhy(input: WhyInput, context: Context): Promise<Result<Why>> {
  // A bad window is refused before Zabbix is asked anything, its time included.
  boundedWindow(input, "24h", context);
  const { host, triggers, unwatched } = await findQuestion(context, input);
  const hostids = unique(
    [host, ...triggers.flatMap(({ hosts }) => hosts)].map(({ hostid }) => hostid),
  );
  const configuration = await readConfiguration(context, hostids);
  const window = boundedWindow(input, "24h", context);
  const trials = triggers.map((trigger) => trialOf(context, trigger, undefined, configuration));
  const triggerids = triggers.map(({ triggerid }) => triggerid as string);
  const [inquiries, watch, pauses, seesEverything] = await Promise.all([
    judgeEach(context, trials, window, (trial, findings) => inquire(context, trial, findings)),
    triggerids.length > 0 ? readWatch(context, { triggerids }) : undefined,
    triggerids.length > 0
      ? context.optional("maintenances", readPauses(context, hostids, window))
      : [],
    context.zabbix.seesEverything(),
    warnOfRetention(context, window),
    warnOfGuesses(
      context,
      trials.map(({ tried }) => tried),
    ),
  ]);
  warnOfCoverage(context, inquiries);
  const judged = await Promise.all(
    inquiries.map((inquiry) =>
      judge(context, inquiry, watch?.ofTrigger(inquiry.trigger.triggerid as string), pauses ?? []),
    ),
  );
  const rank = ({ reasons }: { reasons: Judgement[] }): number =>
    LIKELIEST_FIRST.indexOf(reasons[0]?.code ?? "");
  judged.sort((a, b) => rank(a) - rank(b));
  const accounts = [
    ...(unwatched ? [{ reasons: withoutTrigger(context, host, unwatched, seesEverything) }] : []),
    ...judged,
  ];
  const reasons = uniqueBy(
    accounts.sort((a, b) => rank(a) - rank(b)).flatMap((account) => account.reasons),
    "message",
  );
  const data = {
    verdict: reasons[0]?.verdict ?? "unknown",
    host: host.host,
    host_name: host.name === host.host ? undefined : host.name,
    from: rfc3339(window.from),
    to: rfc3339(window.to),
    reasons: reasons.map(({ verdict: _, ...reason }) => reason),
    triggers: judged.map((own) =>
      rowOf(context, own.inquiry, own.reasons[0]?.verdict ?? "unknown"),
    ),
  };
  return { data };
}
