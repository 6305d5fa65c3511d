// Asks Zabbix about a paste in widening steps, and stops at the first that settles it.
import { unique } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import type { Context } from "../../zabbix/context.ts";
import { hasFirmId, type Setting } from "./model/doubts.ts";
import { type Fit, type HostSign, type Reading, readAgainst, typedName } from "./model/evidence.ts";
import { LINK, type Link, readLink, siteOf } from "./model/links.ts";
import { hostPhrases, mentions, namePhrases } from "./model/mentions.ts";
import { fold } from "./model/paste.ts";
import { clocksAt, SENDING_DELAY, windowsOf } from "./model/times.ts";
import { isIdentified, judge, type SentMessages, type Verdict } from "./model/verdict.ts";
import {
  type Candidate,
  candidatesOf,
  type EventRecord,
  endsOf,
  eventsById,
  hostsByLink,
  hostsByPhrase,
  hostsContaining,
  isRecoveryRecord,
  otherEventsById,
  ownSites,
  type Pool,
  readByStart,
  readPool,
  readSent,
} from "./queries.ts";

const MOST_LINKS = 100;
const MOST_HOSTS = 100;
/** Ids that are no trigger problem's cost several calls each. */
const MOST_OTHER_IDS = 5;
const MOST_SEARCHED_HOSTS = 3;
const MOST_CONTENDERS = 50;
/** No trigger's id is shorter, and so a value is not mistaken for one. */
const SHORTEST_TRIGGER_ID = 5;

/** Whether the paste's links lead to this Zabbix. It is refused if another profile fits them. */
async function placeOf(context: Context, links: Link[]): Promise<Setting["linked"]> {
  const sites = unique(links.flatMap(({ site }) => site ?? []));
  if (sites.length === 0) return undefined;
  if (sites.includes(siteOf(context.url))) return "here";
  if ((await ownSites(context)).some((site) => sites.includes(site))) return "here";
  const other = context.otherProfiles().find(({ url }) => sites.includes(siteOf(url)));
  if (other) {
    throw new Failure("NOT_FOUND", `the text links to another Zabbix, ${other.url}`, {
      suggestion: `ask again with its profile: --profile ${other.name}`,
      details: { profile: other.name },
    });
  }
  context.warn(
    `The text links to ${sites[0]}, and this Zabbix is ${context.url}. Unless that is another address of this one, the text is from another Zabbix, which no profile here names.`,
  );
  return "elsewhere";
}

/** What is known so far about one paste. */
class Search {
  readonly text: string;
  reading: Reading<Candidate>;
  #records: EventRecord[] = [];
  #ended = new Map<string, number>();
  #hosts: HostSign[] = [];
  #setting: Omit<Setting, "now"> = { seesEverything: false, isCut: false };
  #isPoolCut = false;

  constructor(
    readonly context: Context,
    readonly lines: string[],
  ) {
    this.text = lines.map(fold).join("\n");
    this.reading = readAgainst(this.text, [], []);
  }

  #add(records: EventRecord[]): void {
    this.#records = this.#records.concat(records);
    this.reading = readAgainst(this.text, candidatesOf(this.#records, this.#ended), this.#hosts);
  }

  async #addPools(reads: Promise<Pool>[]): Promise<void> {
    if (reads.length === 0) return;
    const pools = await Promise.all(reads);
    this.#isPoolCut = pools.some(({ isCut }) => isCut);
    this.#add(pools.flatMap(({ records }) => records));
  }

  #pool(where: object): Promise<Pool> {
    return readPool(this.context, where, windowsOf(this.reading.clues.times));
  }

  get identified(): Fit<Candidate>[] {
    return this.reading.fits.filter((fit) => isIdentified(fit, this.reading.clues));
  }

  get foreignSite(): string | undefined {
    const isForeign = this.#setting.linked === "elsewhere";
    return isForeign ? this.reading.links.find(({ site }) => site)?.site : undefined;
  }

  get #hostids(): string[] {
    return unique(this.#hosts.flatMap(({ hostids }) => hostids));
  }

  verdict(sent?: SentMessages): Verdict<Candidate> {
    const { now, serverZone } = this.context;
    const isCut = this.#setting.isCut || this.#isPoolCut;
    return judge(this.reading, { ...this.#setting, now, serverZone, isCut }, sent);
  }

  /** Whether one problem has its id in the paste, and leaves no host or time there unexplained. */
  get isSettledById(): boolean {
    const { fits, doubts } = this.verdict();
    const [fit] = fits;
    const { clues } = this.reading;
    if (!fit || doubts.length > 0 || !hasFirmId(fit, clues)) return false;
    // The number may be a part of another problem's name, which is not known yet.
    if (fit.names.length === 0 && !clues.isBare) return false;
    // The rest of a long paste, such as a log, is bound to hold other hosts and times.
    if (this.#setting.isCut) return fit.hasHost && clues.statedIds.length === 1;
    return fit.otherHosts.length === 0 && this.#explainTimes([fit]);
  }

  #explainTimes(fits: Fit[]): boolean {
    const explained = unique(fits.flatMap(({ clocks, agedClocks }) => [...clocks, ...agedClocks]));
    return explained.length === this.reading.clues.times.clocks.length;
  }

  /** One request: every number as an event's id, and every phrase as a host. */
  async byIdsAndHosts(): Promise<void> {
    const { zabbix } = this.context;
    const addresses = unique(this.text.match(LINK) ?? []).slice(0, MOST_LINKS);
    const links = new Map(addresses.map((address) => [address, readLink(address)]));
    const { phrases, isCut } = hostPhrases(this.lines);
    const [records, named, linkedHosts, linked] = await Promise.all([
      eventsById(zabbix, this.reading.clues.numbers),
      hostsByPhrase(zabbix, phrases),
      hostsByLink(zabbix, links),
      placeOf(this.context, [...links.values()]),
    ]);
    this.#hosts = [...named, ...linkedHosts];
    const seesEverything = await zabbix.seesEverything();
    this.#setting = { linked, seesEverything, isCut: isCut || this.#hostids.length > MOST_HOSTS };
    this.#add(records);
  }

  /** Ids that are no trigger problem's may be a recovery's, a service's or an internal event's. */
  async #otherIds(): Promise<Pool> {
    const { statedIds, likelyIds } = this.reading.clues;
    const known = this.reading.fits.flatMap(({ event }) => [
      event.eventid,
      event.recovery?.eventid,
    ]);
    const recoveries = this.#records.filter(isRecoveryRecord).map(({ eventid }) => eventid);
    const eventids = unique([...statedIds, ...likelyIds.filter((id) => recoveries.includes(id))])
      .filter((id) => !known.includes(id))
      .slice(0, MOST_OTHER_IDS);
    return { records: await otherEventsById(this.context.zabbix, eventids), isCut: false };
  }

  /** A host that was found may be only a word of the name that the paste gives, in another case. */
  async #hostsAlike(): Promise<HostSign[]> {
    const names = this.reading.hosts.flatMap(({ text, isAddress }) => (isAddress ? [] : text));
    const alike = await hostsContaining(
      this.context.zabbix,
      unique(names).slice(0, MOST_SEARCHED_HOSTS),
    );
    return alike.filter(({ text }) => mentions(this.text, { text: fold(text), isHost: true }));
  }

  async byHostsAndTriggers(): Promise<void> {
    const { clues, links } = this.reading;
    const hostids = this.#hostids.slice(0, MOST_HOSTS);
    const objectids = unique([
      ...links.flatMap(({ triggerids }) => triggerids),
      ...clues.numbers.filter(({ length }) => length >= SHORTEST_TRIGGER_ID),
    ]);
    const [alike] = await Promise.all([
      this.#hostsAlike(),
      this.#addPools([
        this.#otherIds(),
        ...(hostids.length > 0 ? [this.#pool({ hostids })] : []),
        ...(objectids.length > 0 ? [this.#pool({ objectids })] : []),
      ]),
    ]);
    const missed = unique(alike.flatMap((sign) => sign.hostids)).filter(
      (id) => !hostids.includes(id),
    );
    if (missed.length > 0) {
      this.#hosts.push(...alike);
      hostids.push(...missed);
      await this.#addPools([this.#pool({ hostids })]);
    }
    // A busy host's newest events may leave out the one that is meant.
    if (this.#isPoolCut && hostids.length > 0) await this.byName({ hostids });
  }

  /** Whether the problem may be on a host that Zabbix did not find in the paste. */
  get needsWiderSearch(): boolean {
    const placed = this.identified.filter((fit) => fit.hosts.length + fit.triggerids.length > 0);
    return placed.length === 0 || !this.#explainTimes(placed);
  }

  async byName(scope: object = {}): Promise<void> {
    const found = this.identified.flatMap(({ names, event }) =>
      names.length > 0 ? event.name : [],
    );
    const name = unique([...found, ...namePhrases(this.lines).phrases]);
    const typed = typedName(this.text);
    await this.#addPools([
      ...(name.length > 0 ? [this.#pool({ ...scope, filter: { name } })] : []),
      ...(typed ? [this.#pool({ ...scope, search: { name: typed } })] : []),
    ]);
  }

  /** An update's age is taken when it is sent, a little after the update itself. */
  async byTime(): Promise<void> {
    const { times } = this.reading.clues;
    const fits = (started: number): boolean =>
      clocksAt(times, started, SENDING_DELAY).length > 0 ||
      times.lengths.some(
        (age) => clocksAt(times, started + age - SENDING_DELAY, 2 * SENDING_DELAY).length > 0,
      );
    await this.#addPools([readByStart(this.context.zabbix, windowsOf(times), fits)]);
  }

  /** Reads when the likely problems ended, where that could be what a time or length gives. */
  async addRecoveries(): Promise<void> {
    const { clocks, lengths } = this.reading.clues.times;
    const unread = this.identified
      .map(({ event }) => event)
      .filter(({ recovery }) => recovery && recovery.clock === undefined);
    if (unread.length === 0 || clocks.length + lengths.length === 0) return;
    this.#ended = new Map([...this.#ended, ...(await endsOf(this.context.zabbix, unread))]);
    this.#add([]);
  }
}

export interface Outcome extends Verdict<Candidate> {
  reading: Reading<Candidate>;
  /** Where the paste's links lead, if not to this Zabbix. */
  foreignSite?: string;
}

export async function search(context: Context, lines: string[]): Promise<Outcome> {
  const found = new Search(context, lines);
  await found.byIdsAndHosts();
  if (!found.isSettledById) await found.byHostsAndTriggers();
  if (!found.isSettledById && found.needsWiderSearch) await found.byName();
  if (found.verdict().fits.length === 0) await found.byTime();
  if (!found.isSettledById) await found.addRecoveries();

  const { contenders } = found.verdict();
  const isWorthAsking = contenders.length > 0 && contenders.length <= MOST_CONTENDERS;
  const sent = isWorthAsking
    ? await context.optional("the messages that Zabbix sent", readSent(context.zabbix, contenders))
    : null;
  const { reading, foreignSite } = found;
  return { ...found.verdict(sent ?? undefined), reading, foreignSite };
}
