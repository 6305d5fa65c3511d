// The answer of `triggers why`.

import { unique, uniqueBy } from "../../../core/collections.ts";
import type { Result } from "../../../core/declaration.ts";
import type { WindowInput } from "../../../domain/instants.ts";
import { itemName } from "../../../domain/item-names.ts";
import { distinctName } from "../../../domain/names.ts";
import { severityName } from "../../../domain/severity.ts";
import { formatDuration, lengthOf, rfc3339, type Window } from "../../../domain/time.ts";
import { masterOf } from "../../../domain/watch/item-types.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { warnOfRetention } from "../../../zabbix/outages.ts";
import { showKey } from "../../../zabbix/shown.ts";
import { readWatch, type Subjects } from "../../../zabbix/watch/read.ts";
import { boundedWindow } from "../../scope.ts";
import type { ExplainedTrigger, Verdict, Why } from "../answers.ts";
import { hostidsOf, type Trigger } from "../model/trigger.ts";
import { CannotReplay } from "../model/values.ts";
import { readConfiguration } from "../queries/configuration.ts";
import { judgeEach } from "../queries/evidence.ts";
import { readPauses } from "../queries/pauses.ts";
import type { MatchedItem, OneTrigger } from "../queries/search.ts";
import { type Account, accountOf } from "./account.ts";
import { type Inquiry, inquire } from "./inquiry.ts";
import { findQuestion } from "./question.ts";
import type { Judgement } from "./reasons.ts";
import { identityOf, shownExpressions, thresholdsOf, warnOfGuesses } from "./shown.ts";
import { trialOf } from "./trial.ts";

function withoutTrigger(
  context: Context,
  host: HostRef,
  item: MatchedItem,
  seesEverything: boolean,
): Judgement[] {
  const expression = `last(//${showKey(context, item)})>0`;
  const trying = context.suggest("triggers.backtest", { host: host.host, expression });
  const visible = seesEverything ? "trigger" : "trigger that this token can see";
  const none: Judgement = {
    verdict: seesEverything ? "cannot_fire" : "unknown",
    code: "no_trigger",
    message: `No ${visible} watches "${itemName(item)}".`,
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

const verdictOf = ({ reasons }: Account): Verdict => reasons[0]?.verdict ?? "unknown";

/** One that fired, then one whose condition was met, then the others as the search ranked them. */
const rankOf = (account: Account): number =>
  verdictOf(account) === "fired" ? 0 : 2 - Number(account.wasMet);

/**
 * That one trigger cannot fire is not the answer while another can, unless it is the one that
 * should have.
 */
function overallVerdict(accounts: Account[], reasons: Judgement[]): Verdict {
  const verdict = reasons[0]?.verdict ?? "unknown";
  if (verdict !== "cannot_fire" || accounts[0]?.wasMet) return verdict;
  return accounts.map(verdictOf).find((own) => own !== "cannot_fire") ?? verdict;
}

function rowOf(context: Context, account: Account): ExplainedTrigger {
  const { trigger, trial, recorded, closest } = account.inquiry;
  return {
    ...identityOf(trigger),
    verdict: verdictOf(account),
    severity: severityName(trigger.priority),
    ...shownExpressions(context, trigger),
    thresholds: thresholdsOf(context, trial.tried),
    eventid: recorded.at(-1)?.eventid,
    closest,
  };
}

/**
 * What happened while no values came is not known, and may be the very thing that is asked about.
 */
function warnOfBlindSpells(context: Context, { outcome, window, gap, recorded }: Inquiry): void {
  if (outcome.replayed instanceof CannotReplay || recorded.length > 0) return;
  const covered = formatDuration(lengthOf(outcome.window));
  if (outcome.isGone) {
    context.incomplete(
      `Earlier history is gone, so only the last ${covered} of the window could be replayed.`,
    );
  } else if (outcome.window.from > window.from) {
    context.warn(`Zabbix has values from only the last ${covered} of the window.`);
  }
  if (gap) context.warn(`No values were stored from ${rfc3339(gap.from)} to ${rfc3339(gap.to)}.`);
}

const idOf = ({ triggerid }: Trigger): string => triggerid as string;

/** A dependent item's master is needed too, and naming it now saves the round trip that finds it. */
function watchSubjects(triggers: Trigger[]): Subjects {
  const items = triggers.flatMap((trigger) => trigger.items);
  const masters = items.flatMap(masterOf);
  if (masters.length === 0) return { triggerids: triggers.map(idOf) };
  return { itemids: unique([...items.map(({ itemid }) => itemid), ...masters]) };
}

async function accountsOf(
  context: Context,
  triggers: Trigger[],
  window: Window,
): Promise<Account[]> {
  if (triggers.length === 0) return [];
  const hostids = hostidsOf(triggers);
  const configuration = await readConfiguration(context, hostids);
  const trials = triggers.map((trigger) => trialOf(context, trigger, undefined, configuration));
  const [inquiries, watch, pauses] = await Promise.all([
    judgeEach(context, trials, window, (trial, findings) => inquire(context, trial, findings)),
    readWatch(context, watchSubjects(triggers)),
    context.optional("maintenances", readPauses(context, hostids, window)),
    warnOfRetention(context, window),
    warnOfGuesses(context, trials),
  ]);
  if (inquiries[0]) warnOfBlindSpells(context, inquiries[0]);
  const accounts = inquiries.map((inquiry) =>
    accountOf(context, inquiry, watch.ofTrigger(idOf(inquiry.trigger)), pauses ?? []),
  );
  return (await Promise.all(accounts)).sort((a, b) => rankOf(a) - rankOf(b));
}

export async function answerWhy(
  input: OneTrigger & WindowInput,
  context: Context,
): Promise<Result<Why>> {
  // A bad window is refused before Zabbix is asked anything, its time included.
  boundedWindow(input, "24h", context);
  const { host, triggers, unwatched } = await findQuestion(context, input);
  const window = boundedWindow(input, "24h", context);
  const accounts = await accountsOf(context, triggers, window);
  const seesEverything = await context.zabbix.seesEverything();
  const [met, others] = [true, false].map((wasMet) =>
    accounts.filter((account) => account.wasMet === wasMet).flatMap((account) => account.reasons),
  ) as [Judgement[], Judgement[]];
  const missing = unwatched ? withoutTrigger(context, host, unwatched, seesEverything) : [];
  const reasons = uniqueBy([...met, ...missing, ...others], "message");
  const data = {
    verdict: overallVerdict(accounts, reasons),
    host: host.host,
    host_name: distinctName(host),
    from: rfc3339(window.from),
    to: rfc3339(window.to),
    reasons: reasons.map(({ verdict: _, ...reason }) => reason),
    triggers: accounts.map((account) => rowOf(context, account)),
  };
  return { data };
}
