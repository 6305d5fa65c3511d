import { invalid } from "../../../core/errors.ts";
import {
  type Field,
  hasAction,
  type Kind,
  type Labelled,
  readAge,
  readHeadline,
  readItemHost,
  readLabel,
  readStamp,
  readSubject,
  readUpdate,
  type Subject,
  withoutAddress,
} from "./notification-lines.ts";
import { cleanLines, isLink, type LinkedId, linkedIds } from "./notification-text.ts";

/** What one pasted notification says about its event. */
export interface Clue {
  kind: Kind;
  /** Likeliest first. */
  eventids: string[];
  /** Unlabelled numbers, which count only if the host or name agrees or the paste is nothing else. */
  looseIds: string[];
  triggerid?: string;
  hostids: string[];
  itemids: string[];
  host?: string;
  name?: string;
  /** The start on the sender's clock, read as if UTC: no notification names its zone. */
  started?: number;
  /** An update's own time, read the same way. */
  updated?: number;
  text: string;
}

const MAX_PASTE = 64 * 1024;
const KINDS_BY_WEIGHT: Kind[] = [
  "service",
  "discovery",
  "autoregistration",
  "update",
  "recovery",
  "problem",
];
const FOOTER = /^Current problem (?:status|age)/;

/** One notification while its lines are being read. */
class Draft {
  readonly lines: string[] = [];
  readonly kinds = new Set<Kind>();
  readonly labels = new Set<string>();
  readonly values: Partial<Record<Field, string[]>> = {};
  readonly links: LinkedId[] = [];
  subject?: Subject;
  /** A description or a root cause is being read, so hosts and names in it belong to something else. */
  inFreeText = false;
  /** The next lines are a message that a card quotes, not a new notification. */
  inDetails = false;

  add(field: Field, value: string | undefined): void {
    if (!value) return;
    this.values[field] ??= [];
    this.values[field].push(value);
  }

  has(...fields: Field[]): boolean {
    return fields.some((field) => this.values[field]);
  }

  get hasBody(): boolean {
    return this.has(
      "host",
      "address",
      "time",
      "recoveryTime",
      "updateTime",
      "problemId",
      "eventId",
    );
  }
}

function finish(draft: Draft): Clue {
  const { values, subject } = draft;
  const kind = KINDS_BY_WEIGHT.find((known) => draft.kinds.has(known)) ?? "unknown";
  const ids = (linked: LinkedId["kind"], ...fields: Field[]): string[] => [
    ...new Set([
      ...draft.links.filter((link) => link.kind === linked).map((link) => link.id),
      ...fields
        .flatMap((field) => values[field] ?? [])
        .flatMap((value) => /^#?(\d{1,20})(?![\w-])/.exec(value)?.[1] ?? []),
    ]),
  ];
  const stamp = (field: Field): number | undefined => readStamp(values[field]?.join(" ") ?? "");
  const eventids = ids("event", "problemId", "eventId", "recoveryId");
  const name = values.name?.[0] ?? subject?.name;

  // On an update's card, "Event time" is the update's.
  const updated = stamp("updateTime") ?? (kind === "update" ? stamp("time") : undefined);
  const ended = updated ?? stamp("recoveryTime");
  const age = [...(values.duration ?? []), subject?.age ?? ""]
    .map(readAge)
    .find((seconds) => seconds !== undefined);
  const stated = stamp("time") === ended ? undefined : stamp("time");
  return {
    kind,
    eventids,
    looseIds: [...new Set(ids("loose", "looseId")).difference(new Set(eventids))],
    triggerid: ids("trigger", "triggerId")[0],
    hostids: ids("host", "hostId"),
    itemids: ids("item", "itemId"),
    host: values.host?.[0] ?? subject?.host ?? values.source?.[0] ?? values.address?.[0],
    // A card cuts a long title short.
    name: name?.replace(/(?:\.\.\.|…)$/, ""),
    started: stated ?? (ended === undefined || age === undefined ? undefined : ended - age),
    updated,
    text: draft.lines.join("\n"),
  };
}

/**
 * The first line after a comment that starts at `from`. A comment can imitate the line that ends it, so the last
 * such line before the next update counts. With none, the rest of the paste is comment.
 */
function commentEnd(lines: string[], from: number, ends: (line: string) => boolean): number {
  let end = lines.length;
  for (let at = from; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (end < lines.length && (readUpdate(line) || readSubject(line)?.kind === "update")) break;
    if (ends(line)) end = at;
  }
  return end;
}

/** Reads a paste line by line, and starts a new draft where a line cannot belong to the current one. */
class Reader {
  readonly drafts: Draft[] = [];
  private draft = new Draft();
  private next = 0;
  /** The lines without the emoji and bullets that decorate them. */
  private readonly lines: string[];
  private readonly lastCardUpdate: number;

  constructor(originals: string[]) {
    this.lines = originals.map((line) => line.replace(/^(?:[^\p{L}\p{N}[{]|:[a-z_]+:|ℹ)+/u, ""));
    this.lastCardUpdate = this.lines.findLastIndex(
      (line) => readLabel(line)?.field === "updateTime",
    );
    while (this.next < originals.length) {
      const first = this.next;
      this.read(this.lines[this.next++] ?? "");
      if (this.draft.lines.length === 0) this.drafts.push(this.draft);
      for (const line of originals.slice(first, this.next)) this.draft.lines.push(line);
    }
  }

  private startNewIf(condition: boolean): Draft {
    if (condition && !this.draft.inDetails) this.draft = new Draft();
    return this.draft;
  }

  private read(line: string): void {
    const update = readUpdate(line);
    if (update) {
      this.readUpdate(line, update);
      return;
    }
    const subject = readSubject(line);
    const headline = readHeadline(line);
    const labelled = readLabel(line);
    const links = linkedIds(line);
    if (subject) this.readSubject(subject);
    else if (headline) {
      const [kind, moment] = headline;
      const draft = this.startNewIf(this.draft.has(moment, "problemId"));
      draft.kinds.add(kind);
      draft.add(moment, line);
      draft.add("duration", line);
    } else if (labelled) this.readField(labelled);
    else if (FOOTER.test(line)) this.draft.add("duration", /\bage is .*/.exec(line)?.[0]);
    else if (/^NOTE: Escalation cancell?ed/.test(line)) this.startNewIf(this.draft.hasBody);
    else if (links.length) this.separateBareLinks(links);
    else this.readUnlabelled(line);
    for (const link of links) this.draft.links.push(link);
  }

  private readUpdate(line: string, update: string): void {
    const draft = this.startNewIf(this.draft.hasBody && readLabel(line)?.field !== "details");
    draft.inDetails = false;
    draft.kinds.add("update");
    draft.add("updateTime", update);
    draft.add("duration", update);
    // Only the SMS form gives the age here, and it carries no comment.
    if (readAge(update) === undefined)
      this.next = commentEnd(this.lines, this.next, (later) => FOOTER.test(later));
  }

  private readSubject(subject: Subject): void {
    const { draft: current } = this;
    const named = current.subject !== undefined || current.has("name", "updateTime");
    // Some templates repeat the subject in the body, and some use `Problem:` as an ordinary label.
    const sameName = subject.name !== undefined && subject.name === current.subject?.name;
    const repeats = sameName && !current.has("host", "updateTime", "problemId", "eventId");
    const draft = this.startNewIf(named && !repeats);
    draft.subject = { ...draft.subject, ...subject, age: subject.age ?? draft.subject?.age };
    draft.kinds.add(subject.kind);
  }

  private readField(labelled: Labelled): void {
    const { field, label } = labelled;
    const following = this.lines[this.next] ?? "";
    const valueFollows =
      !labelled.value && field !== "details" && !readLabel(following) && !readSubject(following);
    const value =
      valueFollows && (labelled.onCard || field !== "other") && following
        ? this.take()
        : labelled.value;
    const repeated = this.draft.labels.has(label);
    const isId = field === "problemId" || field === "eventId";
    if (
      this.draft.inFreeText &&
      (field === "host" || field === "name" || (isId && this.draft.has("problemId")))
    )
      return;

    const draft = this.startNewIf(
      repeated && (isId || ["host", "name", "time", "discovery"].includes(field)),
    );
    draft.labels.add(label);
    draft.add(
      field,
      field === "host" || field === "source" ? withoutAddress({ ...labelled, value }) : value,
    );
    draft.inDetails = field === "details" && !value;
    draft.inFreeText ||= field === "freeText" || (isId && draft.kinds.has("service"));
    if (field === "discovery" || field === "autoregistration") draft.kinds.add(field);
    if (field === "name") draft.kinds.add("problem");
    if (field === "updateTime") draft.kinds.add("update");
    if (field === "recoveryTime" || (field === "status" && /^(?:OK|RESOLVED)\b/i.test(value)))
      draft.kinds.add("recovery");
  }

  /** Takes the next line as a value. An address stays, to be read for its ids. */
  private take(): string {
    const line = this.lines[this.next] ?? "";
    if (linkedIds(line).length) return "";
    this.next++;
    return line;
  }

  /** In a list of nothing but event links, each is a notification. */
  private separateBareLinks(links: LinkedId[]): void {
    const eventOf = (ids: LinkedId[]): string | undefined =>
      ids.find(({ kind }) => kind === "event")?.id;
    const event = eventOf(links);
    if (!event || this.draft.kinds.size || this.draft.hasBody) return;
    this.startNewIf((eventOf(this.draft.links) ?? event) !== event);
  }

  private readUnlabelled(line: string): void {
    const { draft } = this;
    draft.inDetails = false;
    if (
      draft.kinds.has("update") &&
      !draft.hasBody &&
      hasAction(line) &&
      this.next <= this.lastCardUpdate
    ) {
      // A card puts the comment between "who did what" and its fields, of which Discord's first is the host.
      const end = commentEnd(
        this.lines,
        this.next,
        (later) => readLabel(later)?.field === "updateTime",
      );
      this.next = end - 2 >= this.next && this.lines[end - 2] === "Host" ? end - 2 : end;
      return;
    }
    if (draft.inFreeText) return;
    const [, triggerid, eventid] = /(?<!\d)(\d{1,20})#(\d{1,20})#\d/.exec(line) ?? [];
    if (eventid) {
      draft.add("triggerId", triggerid);
      draft.add("looseId", eventid);
    } else if (/^[\d.: /-]{16,19}$/.test(line) && readStamp(line)) draft.add("time", line);
    else if (/^\d{1,20}$/.test(line)) draft.add("looseId", line);
    else if (!draft.subject && !isLink(line) && !/[:：]|incident|ticket|trigger|item/i.test(line)) {
      for (const [id] of line.matchAll(/(?<![\w.#-])\d{5,20}(?![\w-]|\.\d)/g))
        draft.add("looseId", id);
    } else if (!draft.has("host")) draft.add("host", readItemHost(line));
  }
}

/** One clue for each notification in a paste. Text that is no notification gives one clue of kind `unknown`. */
export function parseNotifications(text: string): Clue[] {
  if (text.length > MAX_PASTE)
    throw invalid("The pasted text is longer than 64 KiB.", "Paste only the notification itself.");
  return new Reader(cleanLines(text)).drafts.map(finish);
}
