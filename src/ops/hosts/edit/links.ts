// What linking a template brings, so that a link which Zabbix would refuse fails while planning.
import { unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { NOT_INHERITED } from "../../../domain/codes.ts";
import type { InterfaceKind } from "../../../domain/interfaces.ts";
import { WEB } from "../../../domain/watch/item-types.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Named } from "./settings.ts";

/** By item type. Other types can do without an interface. */
const NEEDED_INTERFACES: Record<string, InterfaceKind> = {
  0: "agent",
  12: "ipmi",
  16: "jmx",
  17: "snmp",
  20: "snmp",
};
/** The items of so few hosts are read whole, without waiting to learn the templates' keys. */
const FEW_HOSTS = 10;

const FIELDS = ["itemid", "hostid", "key_", "type", "templateid", "inventory_link"] as const;

/** An item, a discovery rule, or a web scenario in their shape. */
type Check = Record<(typeof FIELDS)[number], string>;

/** What only one item of a host may have. */
const claimsOf = ({ key_, inventory_link }: Check): string[] =>
  Number(inventory_link) ? [key_, `an item for inventory field ${inventory_link}`] : [key_];

async function readChecks(zabbix: Reader, hostids: string[], keys?: string[]): Promise<Check[]> {
  if (hostids.length === 0 || keys?.length === 0) return [];
  const query = { output: FIELDS, hostids, filter: { key_: keys } };
  const [items, rules, scenarios] = await Promise.all([
    zabbix.get("item", query),
    zabbix.get("discoveryrule", query),
    zabbix.get("httptest", { output: ["httptestid", "hostid", "name", "templateid"], hostids }),
  ]);
  const scenarioChecks = scenarios.map(({ httptestid, hostid, name, templateid }) => ({
    itemid: `web ${httptestid}`,
    templateid: templateid === NOT_INHERITED ? templateid : `web ${templateid}`,
    hostid,
    key_: `the web scenario '${name}'`,
    type: WEB,
    inventory_link: "0",
  }));
  return [...items, ...rules, ...scenarioChecks];
}

export class Links {
  readonly #byOwner: Map<string, Check[]>;

  constructor(checks: Check[]) {
    this.#byOwner = Map.groupBy(checks, ({ hostid }) => hostid);
  }

  /** `hostids` are the existing hosts that gain some of these templates. */
  static async read(zabbix: Reader, templates: Named[], hostids: string[]): Promise<Links> {
    const templateids = unique(templates.map(({ id }) => id));
    if (templateids.length === 0) return new Links([]);
    const ofTemplates = readChecks(zabbix, templateids);
    const ofHosts = async (): Promise<Check[]> => {
      if (hostids.length <= FEW_HOSTS) return readChecks(zabbix, hostids);
      return readChecks(zabbix, hostids, unique((await ofTemplates).map(({ key_ }) => key_)));
    };
    return new Links((await Promise.all([ofTemplates, ofHosts()])).flat());
  }

  #checksOf(owners: { id: string }[]): Check[] {
    return owners.flatMap(({ id }) => this.#byOwner.get(id) ?? []);
  }

  /** How many items and rules these templates put on a host. */
  size(templates: Named[]): number {
    return this.#checksOf(templates).length;
  }

  neededInterfaces(templates: Named[]): InterfaceKind[] {
    return unique(this.#checksOf(templates).flatMap(({ type }) => NEEDED_INTERFACES[type] ?? []));
  }

  /** A ping takes any interface, and has nothing to aim at without one. */
  needsAddress(templates: Named[]): boolean {
    return this.#checksOf(templates).some(({ key_ }) => key_.startsWith("icmpping"));
  }

  keysOf(templates: Named[]): Set<string> {
    return new Set(this.#checksOf(templates).map(({ key_ }) => key_));
  }

  /** Whether linking it takes over items that the host has already, with their history. */
  adopts(template: Named, hostid: string): boolean {
    const keys = this.keysOf([template]);
    return this.#checksOf([{ id: hostid }]).some(({ key_ }) => keys.has(key_));
  }

  /** A host can inherit a key, or the source of an inventory field, from one template only. */
  requireNoClash(linked: Named[], unlinked: Named[], hostid = ""): void {
    const released = new Set(this.#checksOf(unlinked).map(({ itemid }) => itemid));
    const staying = this.#checksOf([{ id: hostid }]).filter(
      ({ templateid }) => templateid !== NOT_INHERITED && !released.has(templateid),
    );
    const owners = new Map(
      staying.flatMap(claimsOf).map((claim) => [claim, "the host's templates"]),
    );
    for (const template of linked) {
      for (const claim of this.#checksOf([template]).flatMap(claimsOf)) {
        const owner = owners.get(claim);
        if (owner) throw clash(template, owner, claim);
        owners.set(claim, `'${template.name}'`);
      }
    }
  }
}

const clash = ({ name }: Named, owner: string, claim: string): Error =>
  invalid(
    `template '${name}' cannot be linked beside ${owner}: both have ${claim.replace(/\[.*/s, "")}`,
    "link one of them only; to swap templates, unlink the old one in the same change",
  );
