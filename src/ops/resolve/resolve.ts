import { unique, uniqueBy } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { describeEvent, type EventRow, findEvent } from "../../zabbix/events.ts";
import { type HostRef, hostRef, rememberHosts } from "../../zabbix/lookups.ts";
import { type ProblemRow, problemRow } from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { hostTitle, problemState, problemTable, timeAndAge } from "../views.ts";
import { matchClue, mentionedHost } from "./match.ts";
import { parseNotifications } from "./model/notification.ts";

const MAX_NOTIFICATIONS = 20;
const MAX_CANDIDATES = 20;

interface Resolution {
  matched_by?: string;
  event?: EventRow;
  host?: HostRef;
  problems?: (ProblemRow & { status: string })[];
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
  async run(input, context): Promise<{ data: Resolution }> {
    const all = parseNotifications(input.text);
    if (all.length > MAX_NOTIFICATIONS)
      throw invalid(`the text holds more than ${MAX_NOTIFICATIONS} notifications`, "paste fewer");
    const clues = all.filter(({ kind }) => kind !== "discovery" && kind !== "autoregistration");
    if (clues.length < all.length) {
      context.warn(
        "A discovery or autoregistration notice is not about a problem: it reports a device that Zabbix found.",
      );
      if (clues.length === 0) return { data: { problems: [] } };
    }

    const matches = await Promise.all(clues.map((clue) => matchClue(context, clue)));
    const candidates = uniqueBy(
      matches.flatMap((match) => match.candidates),
      "eventid",
    );
    const [only] = candidates;
    if (!only) {
      throw new Failure("NOT_FOUND", "no problem in this Zabbix fits the text", {
        suggestion: (suggest) =>
          `check that it came from this installation, or search with ${suggest("problems.list")}`,
      });
    }
    const unmatched = matches.filter((match) => match.candidates.length === 0).length;
    if (unmatched > 0)
      context.warn(`Nothing fits ${unmatched} of the ${matches.length} notifications.`);
    rememberHosts(
      context,
      candidates.flatMap(({ hosts }) => hosts),
    );
    const matched_by = unique(matches.map(({ by }) => by)).join("; ");

    if (
      candidates.length === 1 &&
      matches.some((match) => match.certain && match.candidates.length > 0)
    ) {
      const event = await describeEvent(
        context,
        "suppression_data" in only ? (only as never) : await findEvent(context, only.eventid),
      );
      // The name of a problem over several hosts may mention them all, so the text's own host field comes first.
      const host = mentionedHost(only, clues[0]?.host ?? input.text) ?? only.hosts[0];
      return { data: { matched_by, event, host: host && hostRef(host) } };
    }
    if (candidates.length > MAX_CANDIDATES)
      context.warn(`More than ${MAX_CANDIDATES} problems fit; these are the first.`);
    const problems = candidates.slice(0, MAX_CANDIDATES).map((event) => ({
      ...problemRow(event, event.hosts),
      status: event.r_eventid === "0" ? "open" : "resolved",
    }));
    return { data: { matched_by, problems } };
  },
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
