// Findings as rows: one for each thing that happened, in plain words.
import { shortValue } from "../../../chart/axes.ts";
import { plural } from "../../../core/collections.ts";
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import { itemName } from "../../../domain/item-names.ts";
import { STOCK_METRICS, stockMetricOf } from "../../../domain/stock-metrics.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { formatValue } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { showItem } from "../../../zabbix/items.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { clip } from "../../wording.ts";
import { hostFields } from "../hosts.ts";
import type { ChangeKind } from "../model/change.ts";
import { subjectOf } from "../model/subject.ts";
import { tidy } from "../top/rankings.ts";
import type { Finding } from "./numbers.ts";

/** Items of one subject that began this far apart did not move together. */
const TOGETHER = 10 * MINUTE;
const MOST_RELATED = 5;
const LONGEST_TEXT = 80;

export interface ChangeRow {
  host: string | null;
  /** The visible name, where it differs. */
  host_name?: string;
  name: string;
  itemid?: string;
  key?: string;
  change: ChangeKind | "reconfigured";
  summary: string;
  before: number | string | null;
  during: number | string | null;
  units?: string;
  /** `before` and `during` are the item's growth in an hour. */
  per_hour?: true;
  since: string;
  /** The names of other items that tell of the same thing. */
  related?: string[];
  more_related?: number;
}

export interface Story {
  lead: Finding;
  related: Finding[];
}

function isSameStory({ item, change }: Finding, other: Finding): boolean {
  if (Math.abs(change.since - other.change.since) > TOGETHER) return false;
  const isHostWide = ["silent", "restarted"].includes(change.kind);
  if (isHostWide || ["silent", "restarted"].includes(other.change.kind))
    return change.kind === other.change.kind;
  return subjectOf(item) === subjectOf(other.item);
}

/** People know a resource by its utilization, so that leads if it moved. */
function leadOf(findings: Finding[]): Finding {
  const familiarity = ({ item }: Finding): number => {
    const stock = stockMetricOf(item);
    if (!stock) return Infinity;
    return stock.name.endsWith("utilization") ? -1 : STOCK_METRICS.indexOf(stock);
  };
  const isTraffic = (finding: Finding): boolean => finding.item.key_.startsWith("net.if.");
  if (findings.some(isTraffic)) return findings[0] as Finding;
  return findings.reduce((best, other) => (familiarity(other) < familiarity(best) ? other : best));
}

/** Folds ranked findings. A story takes the place of its most changed item. */
export function storiesOf(findings: Finding[]): Story[] {
  const stories: Finding[][] = [];
  const byHost = new Map<string, Finding[][]>();
  for (const finding of findings) {
    const own = byHost.getOrInsert(finding.item.hostid, []);
    const story = own.find(([first]) => isSameStory(first as Finding, finding));
    if (story) story.push(finding);
    else {
      own.push([finding]);
      stories.push(own.at(-1) as Finding[]);
    }
  }
  return stories.map((story) => {
    const lead = leadOf(story);
    return { lead, related: story.filter((finding) => finding !== lead) };
  });
}

function figureOf({ change }: Finding, value: number | string): number | string {
  if (typeof value === "string") return clip(value, LONGEST_TEXT);
  return tidy(change.isRate ? value * HOUR : value);
}

function wordsFor(finding: Finding, value: number | string): string {
  const { item, change, mappings } = finding;
  const figure = figureOf(finding, value);
  if (typeof figure === "string") return `"${figure}"`;
  if (mappings.length > 0 && !change.isRate) return formatValue(String(figure), item, mappings);
  const rough = Math.abs(figure) < 1000 ? Number(figure.toPrecision(3)) : figure;
  return shortValue(rough, item.units);
}

function summaryOf({ lead, related }: Story): string {
  const { kind, before, during, isRate } = lead.change;
  if (during === null) {
    const others = related.length > 0 ? `, with ${plural(related.length, "other item")}` : "";
    return `stopped reporting${others}`;
  }
  const [from, to] = [wordsFor(lead, before), wordsFor(lead, during)];
  if (kind === "restarted") return `restarted after ${from}`;
  const phrases: Partial<Record<ChangeKind, string>> = {
    stopped: `stopped, from ${from}`,
    erratic: `became erratic, between ${from} and ${to}`,
  };
  const phrase = phrases[kind] ?? `${kind} from ${from} to ${to}`;
  return isRate ? `growth ${phrase} an hour` : phrase;
}

export function rowOf(context: Context, story: Story, host?: HostRef): ChangeRow {
  const { lead, related } = story;
  const { item, change } = lead;
  const names = related.slice(0, MOST_RELATED).map((other) => itemName(other.item));
  return {
    ...hostFields(host),
    ...showItem(context, item),
    change: change.kind,
    summary: summaryOf(story),
    before: figureOf(lead, change.before),
    during: change.during === null ? null : figureOf(lead, change.during),
    units: item.units || undefined,
    per_hour: change.isRate || undefined,
    since: rfc3339(change.since),
    related: names.length > 0 ? names : undefined,
    more_related: related.length - names.length || undefined,
  };
}
