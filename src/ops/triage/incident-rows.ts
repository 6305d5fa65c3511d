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

/** Why these problems are one incident. It states what Zabbix records, and no cause beyond that. */
function explain(
  { kind, lead, members, shared }: Incident,
  { triggers }: Evidence,
  hostCount: number,
): string[] {
  const hidden = members.filter((member) => member.hidden);
  const listed = members.filter((member) => !member.hidden);
  const trigger = triggers.get(shared ?? "");
  const owner = trigger?.hosts[0] && clip(trigger.hosts[0].name, 60);
  if (lead.hidden) {
    const [only, another] = trigger?.hosts ?? [];
    const name = trigger && (only && !another ? withHostNames(trigger.name, only) : trigger.name);
    const hider = name ? `${quote(name)} on ${owner}` : "a trigger that this token cannot read";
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
    template: `One trigger of ${owner ? `'${owner}'` : "a template"} is firing ${spread}.`,
    repeated: `One trigger has raised ${listed.length} problems.`,
    same_name: `Triggers of this name are firing ${spread}; only the name links them.`,
  };
  const hides =
    hidden.length > 0 &&
    `Hides ${plural(hidden.length, "dependent problem")}: ${commonNames(hidden)}.`;
  return [reasons[kind], hides || ""].filter(Boolean);
}

export function incidentRow(
  context: Context,
  incident: Incident,
  evidence: Evidence,
  { suppressedBy, group }: { suppressedBy: Map<string, string[]>; group?: string },
): IncidentRow {
  const { kind, lead, members, shared = "" } = incident;
  const listed = members.filter(({ hidden }) => !hidden);
  const hosts = unique(
    [lead, ...members].flatMap((member) => hostsOf(member, evidence).map(({ name }) => name)),
  );
  const isMany = kind === "template" || kind === "same_name" || kind === "repeated";
  const hasOneName = listed.every(({ name }) => name === lead.name);
  // A link is encoded, so a credential in the name would pass the masking there.
  const isSearchable = clip(lead.name, LONGEST_SEARCH) === lead.name && !isPattern(lead.name);
  const search = isMany && hasOneName && isSearchable && lead.name;
  const name = clip(lead.name) + (isMany && !hasOneName ? " (and similar)" : "");
  return {
    kind,
    severity: severityName(incident.severity),
    title: kind === "proxy" ? `Proxy ${clip(shared, 60)} is not reporting` : name,
    problems: members.length,
    hidden: members.length - listed.length || undefined,
    hosts: hosts.slice(0, HOSTS_NAMED).map((host) => clip(host, 60)),
    host_count: hosts.length > HOSTS_NAMED ? hosts.length : undefined,
    started: rfc3339(members.reduce((first, { clock }) => Math.min(first, clock), lead.clock)),
    eventid: lead.eventid,
    acknowledged: listed.filter(({ acknowledged }) => acknowledged).length || undefined,
    suppressed_by: isSuppressed(incident)
      ? unique(members.flatMap(({ eventid }) => suppressedBy.get(eventid) ?? []))
          .slice(0, HOSTS_NAMED)
          .map((window) => clip(window, 60))
      : undefined,
    evidence: explain(incident, evidence, hosts.length).join(" ") || undefined,
    next: search
      ? context.suggest("problems.list", { search, group })
      : kind === "proxy"
        ? context.suggest("unreachable", { group })
        : context.suggest("problems.get", { event: lead.eventid }),
    url: search
      ? context.link("zabbix.php", {
          action: "problem.view",
          filter_set: "1",
          name: search,
          ...(isSuppressed(incident) && { show_suppressed: "1" }),
        })
      : eventLink(context, { eventid: lead.eventid, objectid: lead.triggerid }),
  };
}
