import { firstFilled, unique } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import type { Context } from "../../zabbix/context.ts";
import { describeEvent, type EventRow, isResolved } from "../../zabbix/events.ts";
import { type HostRef, hostRef, rememberHosts } from "../../zabbix/lookups.ts";
import { type ProblemRow, problemRow } from "../../zabbix/problems.ts";
import { showEventNames } from "../../zabbix/shown.ts";
import { defineRead } from "../define.ts";
import { hostTitle, problemState, problemTable, timeAndAge } from "../views.ts";
import type { Fit } from "./model/evidence.ts";
import { fold, plainLines } from "./model/paste.ts";
import type { Candidate } from "./queries.ts";
import type { Outcome } from "./search.ts";

const MAX_CANDIDATES = 20;

interface Resolution {
  matched_by?: string;
  event?: EventRow;
  host?: HostRef;
  problems?: (ProblemRow & { status: string })[];
}

function matchedBy(fit: Fit): string {
  if (fit.ids.length > 0) return "event id";
  const found = Object.entries({
    trigger: fit.triggerids.length > 0,
    host: fit.hasHost,
    name: fit.names.length > 0,
    time: fit.clocks.length + fit.agedClocks.length > 0 || fit.isNearInTime,
  });
  return found.flatMap(([what, isFound]) => (isFound ? what : [])).join(" and ");
}

/** A stated id that is not an answer's is said, since the text may come from another Zabbix. */
function warnOfStrayIds({ warn }: Context, { fits, reading }: Outcome): void {
  const answered = fits.flatMap(({ ids }) => ids);
  const existing = reading.fits.flatMap(({ ids }) => ids);
  for (const id of reading.clues.statedIds.filter((id) => !answered.includes(id)).slice(0, 3)) {
    const fault = existing.includes(id) ? "does not fit the text" : "was not found here";
    warn(`Event ${id} ${fault}; the text may come from another Zabbix.`);
  }
}

async function certainAnswer(context: Context, fit: Fit<Candidate>): Promise<Resolution> {
  const { record, hosts } = fit.event;
  const named = hosts.find(({ host, name }) =>
    [host, name].some((text) => fit.hosts.includes(fold(text))),
  );
  const host = named ?? hosts[0];
  return {
    matched_by: matchedBy(fit),
    event: await describeEvent(context, record),
    host: host && hostRef(host),
  };
}

/** Where nothing in the text points at one occurrence or one trigger, what is open matters most. */
function worthListing({ fits, reading }: Outcome): Fit<Candidate>[] {
  const { isRecovery, times } = reading.clues;
  const isPointedAt = (fit: Fit): boolean =>
    fit.hasNumber ||
    fit.isNearInTime ||
    fit.agedClocks.length > 0 ||
    (fit.hosts.length > 0 && fit.names.length > 0 && times.clocks.length === 0);
  const kept = fits.filter((fit) => isRecovery || isPointedAt(fit) || !fit.event.recovery);
  return firstFilled([kept, fits]);
}

async function candidateAnswer(context: Context, outcome: Outcome): Promise<Resolution> {
  const fits = worthListing(outcome);
  const listed = fits.slice(0, MAX_CANDIDATES);
  context.warn(`No match is certain: ${outcome.doubts.join("; ")}.`);
  if (fits.length < outcome.fits.length) context.warn("Those that have ended are left out.");
  if (listed.length < fits.length) context.warn(`These are the likeliest ${listed.length}.`);
  const records = await showEventNames(
    context,
    listed.map(({ event }) => event.record),
  );
  return {
    matched_by: unique(listed.map(matchedBy)).join("; "),
    problems: records.map((record) => ({
      ...problemRow(record, record.hosts),
      status: isResolved(record) ? "resolved" : "open",
    })),
  };
}

async function resolveText(context: Context, paste: string): Promise<Resolution> {
  const [{ search }, { isDiscoveryNotice }] = await Promise.all([
    import("./search.ts"),
    import("./model/clues.ts"),
  ]);
  const lines = plainLines(paste);
  const outcome = await search(context, lines);
  const [first] = outcome.fits;
  if (isDiscoveryNotice(lines.join("\n").toLowerCase())) {
    context.warn(
      "A discovery or autoregistration notice is not about a problem: it reports a device that Zabbix found.",
    );
    if (!first || first.names.length + first.ids.length === 0) return { problems: [] };
  }
  if (!first) {
    const link = outcome.foreignSite
      ? `, which links to another Zabbix, ${outcome.foreignSite}`
      : "";
    throw new Failure("NOT_FOUND", `no problem in this Zabbix fits the text${link}`, {
      suggestion: (suggest) =>
        `check that it came from this installation, or search with ${suggest("problems.list")}`,
    });
  }
  warnOfStrayIds(context, outcome);
  rememberHosts(
    context,
    outcome.fits.slice(0, MAX_CANDIDATES).flatMap(({ event }) => event.hosts),
  );
  return outcome.doubts.length === 0
    ? certainAnswer(context, first)
    : candidateAnswer(context, outcome);
}

export const resolve = defineRead({
  name: "resolve",
  tool: "zabbix_resolve",
  summary: "The problem that a pasted notification or link is about",
  input: { text: text("The notification, link or event id, as received", 65_536) },
  positional: ["text"],
  stdin: "text",
  examples: {
    "From its text": { text: "Problem: Disk is full Host: db1" },
    "From standard input": { text: "-" },
  },
  run: async (input, context) => ({ data: await resolveText(context, input.text) }),
  view: ({ event, host, problems, matched_by }, ui) =>
    event
      ? [
          `${ui.severity(event.severity)}  ${ui.paint("bold", event.name)}`,
          ui.fields({
            Event: event.eventid,
            Host: host && hostTitle(host),
            Started: timeAndAge(ui, event.started),
            Resolved: event.resolved && timeAndAge(ui, event.resolved),
            State: problemState(event) || "open",
            "Matched by": matched_by,
            Link: event.url,
            Next: ui.command("problems.get", { event: event.eventid }),
          }),
        ]
      : [ui.section(`Candidates, by ${matched_by}`, problemTable(ui, problems ?? []))],
});
