// Fills in the ids that exist only once earlier steps of a plan have run.
import { isRecord } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import { type ApiCall, type LaterId, parseLaterId } from "../domain/change.ts";
import { type Fields, keyOf, members, objectOf, verbOf } from "./methods.ts";

export interface Read {
  object: string;
  query: object;
}

type Found = Extract<LaterId, { query: object }>;

/** Only there, so that text which happens to look like one stays text. */
const holdsIds = (field: string): boolean => /ids?$/.test(field);

const laterIdsIn = (value: unknown): LaterId[] =>
  [...members(value)]
    .filter(([field]) => holdsIds(field))
    .flatMap(([, ids]) => [ids].flat().flatMap((id) => parseLaterId(id) ?? []));

/** `value`, with each id that an earlier step makes replaced by what `idOf` gives. */
export function mapLaterIds<Value>(value: Value, idOf: (later: LaterId) => string): Value {
  const map = (member: unknown, field: string): unknown => {
    if (Array.isArray(member)) return member.map((entry) => map(entry, field));
    if (isRecord(member)) {
      return Object.fromEntries(
        Object.entries(member).map(([name, own]) => [name, map(own, name)]),
      );
    }
    const later = holdsIds(field) && parseLaterId(member);
    return later ? idOf(later) : member;
  };
  return map(value, "") as Value;
}

const idFieldOf = (object: string): string => keyOf(`${object}.update`);

const notMade = ({ object, label }: LaterId): Failure =>
  new Failure("NOT_FOUND", `the earlier steps made no single ${object} '${label}'`);

export class LaterIds {
  readonly #created = new Map<string, string[]>();

  /** `read` answers as Zabbix is now. */
  constructor(readonly read: (read: Read) => Promise<object[]>) {}

  note({ method }: ApiCall, ids: string[]): void {
    if (verbOf(method) !== "create") return;
    const object = objectOf(method);
    this.#created.set(object, [...(this.#created.get(object) ?? []), ...ids]);
  }

  /** Whether `fill` needs nothing but ids that have been created already. */
  canFill(value: unknown): boolean {
    return laterIdsIn(value).every((later) => "position" in later && this.#createdId(later));
  }

  /** The reads that filling `value` in will need, as far as they can be sent now. */
  async readsFor(value: unknown): Promise<Read[]> {
    const found = laterIdsIn(value).filter((later) => "query" in later);
    const ready = found.filter(({ query }) => this.canFill(query));
    return Promise.all(ready.map((later) => this.#readFor(later)));
  }

  async fill<Value>(value: Value): Promise<Value> {
    const laters = laterIdsIn(value);
    if (laters.length === 0) return value;
    const found = laters.map(async (later) => [JSON.stringify(later), await this.#idOf(later)]);
    const ids = new Map((await Promise.all(found)) as [string, string][]);
    return mapLaterIds(value, (later) => ids.get(JSON.stringify(later)) as string);
  }

  #createdId({ object, position }: Exclude<LaterId, Found>): string | undefined {
    return this.#created.get(object)?.[position];
  }

  async #readFor({ object, query, match }: Found): Promise<Read> {
    const output = [idFieldOf(object), ...Object.keys(match)];
    return { object, query: { ...(await this.fill(query)), output } };
  }

  async #idOf(later: LaterId): Promise<string> {
    const id = "position" in later ? this.#createdId(later) : await this.#foundId(later);
    if (id === undefined) throw notMade(later);
    return id;
  }

  async #foundId(later: Found): Promise<string | undefined> {
    const rows = (await this.read(await this.#readFor(later))) as Fields[];
    const wanted = Object.entries(later.match);
    const matching = rows.filter((row) => wanted.every(([field, value]) => row[field] === value));
    return matching.length === 1 ? String(matching[0]?.[idFieldOf(later.object)]) : undefined;
  }
}
