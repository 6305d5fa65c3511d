// A host's interfaces, as they are written for people.

/** In the order of an interface's `type`, from 1. */
export const INTERFACE_KINDS = ["agent", "snmp", "ipmi", "jmx"] as const;
export type InterfaceKind = (typeof INTERFACE_KINDS)[number];

type Addressed = Record<"useip" | "ip" | "dns", string>;

export const kindOf = ({ type }: { type: string }): InterfaceKind =>
  INTERFACE_KINDS[Number(type) - 1] as InterfaceKind;

/** The one of its two addresses that Zabbix connects to. */
export const addressOf = ({ useip, ip, dns }: Addressed): string => (useip === "1" ? ip : dns);

/** Without brackets, an IPv6 address and its port would read as another address. */
export function endpointOf(one: Addressed & { port: string }): string {
  const address = addressOf(one);
  return `${address.includes(":") ? `[${address}]` : address}:${one.port}`;
}

/** The default one of each kind, the agent's first. */
export const mainInterfaces = <Row extends { type: string; main: string }>(all: Row[]): Row[] =>
  all.filter(({ main }) => main === "1").sort((a, b) => Number(a.type) - Number(b.type));
