import { abridge, plural, unique } from "../../core/collections.ts";
import { withHostNames } from "../../domain/macros.ts";
import { isPattern } from "../../domain/patterns.ts";
import { type Severity, severityName, worstLevel } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { eventLink } from "../../zabbix/links.ts";
import { clip } from "../wording.ts";
import {
  type Evidence,
  hostsOf,
  type Incident,
  isSuppressed,
  type OpenProblem,
  type TriggerFacts,
} from "./model/incidents.ts";

const HOSTS_NAMED = 3;
const LONGEST_SEARCH = 80;

export interface IncidentRow {
  kind: Incident["kind"];
  severity: Severity;
  title: string;
  /** With the hidden ones. */
  problems: number;
  hidden?: number;
  /** The first few, the lead problem's first. */
  hosts: string[];
  host_count?: number;
  started: string;
  /** The lead problem. */
  eventid: string;
  acknowledged?: number;
  suppressed_by?: string[];
  /** No message about any of its problems has been sent. Only a Super admin's token can tell. */
  nobody_told?: true;
  evidence?: string;
  next: string;
  url: string;
}

const quote = (name: string): string => `'${clip(name, 60)}'`;

/** The worst first, so that the problem which gives an incident its severity is always named. */
function commonNames(problems: OpenProblem[]): string {
  const groups = [...Map.groupBy(problems, ({ name }) => name)].sort(
    ([, a], [, b]) => worstLevel(b) - worstLevel(a) || b.length - a.length,
  );
  return abridge(
    groups.map(([name, { length }]) => quote(name) + (length > 1 ? ` ×${length}` : "")),
    2,
  );
}

function hiderName(trigger: TriggerFacts | undefined): string {
  const [first, another] = trigger?.hosts ?? [];
  if (!trigger || !first) return "a trigger that this token cannot read";
  const name = another ? trigger.name : withHostNames(trigger.name, first);
  return `${quote(name)} on ${clip(first.name, 60)}`;
}

/** Why these problems are one incident. It states what Zabbix records, and no cause beyond that. */
function explain(
  { kind, lead, members, shared }: Incident,
  { triggers }: Evidence,
  hostCount: number,
): string[] {
  const hidden = members.filter((member) => member.hidden);
  const listed = members.filter((member) => !member.hidden);
  const template = triggers.get(lead.triggerid)?.originOwner;
  if (lead.hidden) {
    const hider = hiderName(triggers.get(shared ?? ""));
    return [`Hidden by ${hider}, which is firing and is not among these problems.`];
  }
  const symptoms = listed.filter((member) => member !== lead);
  const spread = hostCount > 1 ? `on ${hostCount} hosts` : `${listed.length} times on one host`;
  const reasons: Record<Incident["kind"], string> = {
    single: "",
    dependency: "",
    cause: shared
      ? `Marked in Zabbix as symptoms of event ${shared}, which is not among these problems.`
      : `Marked in Zabbix as the cause of ${plural(symptoms.length, "symptom")}: ${commonNames(symptoms)}.`,
    proxy: `Open on hosts behind this proxy, so their state may be out of date: ${commonNames([lead, ...symptoms])}.`,
    template: `One trigger of ${template ? quote(template) : "a template"} is firing ${spread}.`,
    repeated: `One trigger has raised ${listed.length} problems.`,
    same_name: `Triggers of this name are firing ${spread}; only the name links them.`,
  };
  const hides =
    hidden.length > 0 &&
    `Hides ${plural(hidden.length, "dependent problem")}: ${commonNames(hidden)}.`;
  return [reasons[kind], hides || ""].filter(Boolean);
}

const isLikeness = ({ kind }: Incident): boolean =>
  ["template", "same_name", "repeated"].includes(kind);

const hasOneName = ({ lead, members }: Incident): boolean =>
  members.every(({ name, hidden }) => hidden || name === lead.name);

function titleOf(incident: Incident): string {
  const { kind, lead, shared = "" } = incident;
  if (kind === "proxy") return `Proxy ${clip(shared, 60)} is not reporting`;
  return clip(lead.name) + (isLikeness(incident) && !hasOneName(incident) ? " (and similar)" : "");
}

/** Where to look next: at all the problems of one name, or else at the lead problem. */
function onward(
  context: Context,
  incident: Incident,
  group?: string,
): Pick<IncidentRow, "next" | "url"> {
  const { name, eventid, triggerid } = incident.lead;
  // A link is encoded, so a credential in the name would pass the masking there.
  const isSearchable = clip(name, LONGEST_SEARCH) === name && !isPattern(name);
  if (isLikeness(incident) && hasOneName(incident) && isSearchable) {
    const suppressed = isSuppressed(incident) && { show_suppressed: "1" };
    return {
      next: context.suggest("problems.list", { search: name, group }),
      url: context.link("zabbix.php", {
        action: "problem.view",
        filter_set: "1",
        name,
        ...suppressed,
      }),
    };
  }
  const next =
    incident.kind === "proxy"
      ? context.suggest("unreachable", { group })
      : context.suggest("problems.get", { event: eventid });
  return { next, url: eventLink(context, { eventid, objectid: triggerid }) };
}

export function incidentRow(
  context: Context,
  incident: Incident,
  evidence: Evidence,
  { suppressedBy, group }: { suppressedBy: Map<string, string[]>; group?: string },
): IncidentRow {
  const { kind, lead, members } = incident;
  const listed = members.filter(({ hidden }) => !hidden);
  const hosts = unique(
    [lead, ...members].flatMap((member) => hostsOf(member, evidence).map(({ name }) => name)),
  );
  const windows = unique(members.flatMap(({ eventid }) => suppressedBy.get(eventid) ?? []));
  const firstFew = (names: string[]) => names.slice(0, HOSTS_NAMED).map((name) => clip(name, 60));
  return {
    kind,
    severity: severityName(incident.severity),
    title: titleOf(incident),
    problems: members.length,
    hidden: members.length - listed.length || undefined,
    hosts: firstFew(hosts),
    host_count: hosts.length > HOSTS_NAMED ? hosts.length : undefined,
    started: rfc3339(members.reduce((first, { clock }) => Math.min(first, clock), lead.clock)),
    eventid: lead.eventid,
    acknowledged: listed.filter(({ acknowledged }) => acknowledged).length || undefined,
    suppressed_by: isSuppressed(incident) ? firstFew(windows) : undefined,
    evidence: explain(incident, evidence, hosts.length).join(" ") || undefined,
    ...onward(context, incident, group),
  };
}
