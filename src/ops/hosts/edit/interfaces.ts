// A host's interfaces, as people type them and as an edit leaves them.
import { isIP } from "node:net";
import { unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import {
  addressOf,
  endpointOf,
  INTERFACE_KINDS,
  type InterfaceKind,
  kindOf,
  mainInterfaces,
} from "../../../domain/interfaces.ts";

export interface Interface {
  /** Absent until it exists. */
  interfaceid?: string;
  type: string;
  main: string;
  useip: string;
  ip: string;
  dns: string;
  port: string;
  details?: object;
}

export interface InterfaceEdit {
  kind?: InterfaceKind;
  address?: string;
  port?: string;
}

const [YES, NO] = ["1", "0"];
const DEFAULT_PORTS = { agent: "10050", snmp: "161", ipmi: "623", jmx: "12345" };
/** What the web UI starts an SNMP interface with. */
const SNMP_DETAILS = { version: 2, bulk: 1, community: "{$SNMP_COMMUNITY}" };
const LAST_PORT = 65_535;
const MACRO = /^\{\$[A-Z\d_.]+\}$/;
/** A last label of digits alone is a mistyped IP address. */
const DNS_NAME = /^(?=.{1,255}$)([\w-]+\.)*(?!\d+\.?$)[\w-]+\.?$/;
const WITH_PORT = /^(?:\[(?<bracketed>.+)\]|(?<bare>[^:]+)):(?<port>\d+)$/;

export const describeInterface = (one: Interface): string => `${kindOf(one)} ${endpointOf(one)}`;

export function parseKind(text: string): InterfaceKind {
  const word = text.toLowerCase().replace(/^zabbix /, "");
  const kind = INTERFACE_KINDS.find((known) => known === word);
  if (kind) return kind;
  throw invalid(`the interface '${text}' is not one of: ${INTERFACE_KINDS.join(", ")}`);
}

export function parsePort(text: string): string {
  if (MACRO.test(text)) return text;
  // A spreadsheet may have formatted it as a number: 10,050 or 161.00.
  const digits = text.replace(/[.,]0{1,2}$/, "").replace(/(?<=^\d{1,2})[\s,.'’](?=\d{3}$)/, "");
  const port = /^\d+$/.test(digits) ? Number(digits) : 0;
  if (port >= 1 && port <= LAST_PORT) return String(port);
  throw invalid(`the port '${text}' is not a number from 1 to ${LAST_PORT}`);
}

/** An IP address or a DNS name, with a port after it if it is written as `host get` shows it. */
export function parseAddress(text: string): { address: string; port?: string } {
  const { bracketed, bare, port } = WITH_PORT.exec(text)?.groups ?? {};
  const address = bracketed ?? bare ?? text;
  if (isIP(address) || DNS_NAME.test(address) || MACRO.test(address))
    return { address, port: port && parsePort(port) };
  throw invalid(`the address '${text}' is neither an IP address nor a DNS name`);
}

function movedTo(one: Interface, address: string): Interface {
  if (addressOf(one).toLowerCase() === address.toLowerCase()) return one;
  return isIP(address) ? { ...one, useip: YES, ip: address } : { ...one, useip: NO, dns: address };
}

/** An interface like `model`, for another machine. */
export function interfaceAt(
  address: string,
  { type, main, port, details }: Pick<Interface, "type" | "main" | "port" | "details">,
): Interface {
  const blank = { type, main, port, useip: YES, ip: "", dns: "" };
  return { ...movedTo(blank, address), details: kindOf(blank) === "snmp" ? details : undefined };
}

function newInterface(kind: InterfaceKind, address: string): Interface {
  const type = String(INTERFACE_KINDS.indexOf(kind) + 1);
  return interfaceAt(address, {
    type,
    main: YES,
    port: DEFAULT_PORTS[kind],
    details: SNMP_DETAILS,
  });
}

/** The interface that an edit means: the main one of its kind, or at its address, or the first. */
function chosen(interfaces: Interface[], { kind, address }: InterfaceEdit): Interface | undefined {
  const main = mainInterfaces(interfaces);
  if (kind) return main.find((one) => kindOf(one) === kind);
  return main.find((one) => addressOf(one) === address) ?? main[0];
}

/** Adds the kind that was asked for, and those that the templates need, at the host's address. */
function withMissing(
  interfaces: Interface[],
  edit: InterfaceEdit,
  needed: InterfaceKind[],
): Interface[] {
  const isFirst = interfaces.length === 0;
  const wanted = unique([...(edit.kind ? [edit.kind] : []), ...needed]);
  if (isFirst && wanted.length === 0 && (edit.address ?? edit.port)) wanted.push("agent");
  const missing = wanted.filter((kind) => !interfaces.some((one) => kindOf(one) === kind));
  if (missing.length === 0) return interfaces;

  const existing = chosen(interfaces, {});
  const address = edit.address ?? (existing && addressOf(existing));
  if (!address) throw invalid(`an address is needed, for the ${missing[0]} interface`);
  return [...interfaces, ...missing.map((kind) => newInterface(kind, address))];
}

/** Unless the edit names a kind, a new address goes to every interface that had the old one. */
export function editInterfaces(
  before: Interface[],
  edit: InterfaceEdit,
  needed: InterfaceKind[],
): Interface[] {
  const interfaces = withMissing(before, edit, needed);
  const target = chosen(before, edit) ?? chosen(interfaces, edit);
  if (!target) return interfaces;
  return interfaces.map((one) => {
    const follows = one === target || (!edit.kind && addressOf(one) === addressOf(target));
    const moved = follows && edit.address ? movedTo(one, edit.address) : one;
    return one === target && edit.port ? { ...moved, port: edit.port } : moved;
  });
}
