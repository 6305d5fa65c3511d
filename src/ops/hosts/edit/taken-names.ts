import { firstFilled, uniqueBy } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { TEMPLATE } from "../../../domain/codes.ts";
import { NameIndex, plainName } from "../../../domain/names.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { ambiguous, HOST_NAMES, type HostRef, searchFor } from "../../../zabbix/lookups.ts";

/** Past this many names, one list of all hosts costs Zabbix less than a search for each. */
const MOST_SEARCHED = 2;

type Owner = HostRef & { status: string };

/** Hosts and templates share their names, and two that differ only in case would be a slip. */
export class TakenNames {
  readonly #technical: NameIndex<Owner>;
  readonly #visible: NameIndex<Owner>;
  readonly #claimed = new Set<string>();

  constructor(owners: Owner[]) {
    this.#technical = new NameIndex(owners, ({ host }) => [host]);
    this.#visible = new NameIndex(owners, ({ name }) => [name]);
  }

  /** Knows at least the hosts and templates that have one of `names`. */
  static async read(zabbix: Reader, names: string[]): Promise<TakenNames> {
    const query = { output: [...HOST_NAMES, "status"], templated_hosts: true } as const;
    const searches =
      names.length > MOST_SEARCHED ? [{}] : names.map((name) => searchFor(name, "host", "name"));
    const found = await Promise.all(
      searches.map((search) => zabbix.get("host", { ...query, ...search })),
    );
    return new TakenNames(uniqueBy(found.flat(), "hostid"));
  }

  /** The host that `text` names, by its technical name or else its visible one. */
  host(text: string): HostRef | undefined {
    const found = firstFilled([this.#technical.named(text), this.#visible.named(text)]);
    if (found.some(({ status }) => status === TEMPLATE))
      throw invalid(`'${text}' is the name of a template`);
    const names = found.map(({ host }) => host);
    if (found.length > 1) throw ambiguous("hosts", text, names);
    return found[0];
  }

  /** Reserves a visible name for the host with this id, or for a new one. */
  claimVisible(name: string, hostid?: string): void {
    const owners = this.#visible.named(name);
    if (owners.some((owner) => owner.hostid === hostid)) return;
    if (owners[0]) throw invalid(`the visible name '${name}' belongs to ${owners[0].host}`);
    if (this.#claimed.has(plainName(name)))
      throw invalid(`the visible name '${name}' is given to two hosts`);
    this.#claimed.add(plainName(name));
  }
}
