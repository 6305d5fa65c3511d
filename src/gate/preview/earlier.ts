// An object's earlier state, in the form that a write takes back.
import { isRecord, unique } from "../../core/collections.ts";
import { isSame, pick } from "../../domain/change.ts";
import { MONITORED_BY, NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import { maskDeep } from "../../domain/masking/fields.ts";
import type { TimePeriod } from "../../domain/schedules.ts";
import { type Fields, recordsOf, rowsOf } from "../methods.ts";
import { EXPRESSION_FIELDS, withItemIds } from "./expressions.ts";
import { entryFieldsOf, memberOf, referenceOf } from "./objects.ts";

const MADE_BY_DISCOVERY = "1";
const RECOVERY_BY_EXPRESSION = "1";
const CORRELATION_BY_TAG = "1";
const AXIS_BY_ITEM = "2";
const INVENTORY_OFF = "-1";

export const UNRECORDED_PROXIES =
  "the proxies that its hosts had are not recorded, as they are by host.update";

interface Coupling {
  object: RegExp;
  /** Changing one of them can reset the others, so they are restored together. */
  fields: string[];
  /** When a field is in use. Zabbix refuses one that is not. */
  inUse?: Record<string, (row: Fields) => boolean>;
}

const COUPLINGS: Coupling[] = [
  {
    object: /^trigger/,
    fields: ["recovery_mode", "recovery_expression", "correlation_mode", "correlation_tag"],
    inUse: {
      recovery_expression: (row) => row.recovery_mode === RECOVERY_BY_EXPRESSION,
      correlation_tag: (row) => row.correlation_mode === CORRELATION_BY_TAG,
    },
  },
  {
    object: /^host$/,
    fields: ["monitored_by", "proxyid", "proxy_groupid"],
    inUse: {
      monitored_by: (row) => row.monitored_by !== undefined,
      proxyid: (row) => (row.monitored_by ?? MONITORED_BY.proxy) === MONITORED_BY.proxy,
      proxy_groupid: (row) => row.monitored_by === MONITORED_BY.proxy_group,
    },
  },
  { object: /^(host|template)$/, fields: ["host", "name"] },
  {
    object: /^maintenance$/,
    fields: ["maintenance_type", "tags", "tags_evaltype"],
    inUse: {
      tags: (row) => row.maintenance_type !== NO_DATA_COLLECTION,
      tags_evaltype: (row) => row.maintenance_type !== NO_DATA_COLLECTION,
    },
  },
  ...["ymin", "ymax"].map((axis) => ({
    object: /^graph/,
    fields: [`${axis}_type`, `${axis}_itemid`],
    inUse: { [`${axis}_itemid`]: (row: Fields) => row[`${axis}_type`] === AXIS_BY_ITEM },
  })),
  { object: /^service$/, fields: ["propagation_rule", "propagation_value"] },
];

/** Changing one of these drops other settings, which sending the old value does not bring back. */
const LOSSY: Record<string, string[]> = {
  item: ["type", "value_type"],
  itemprototype: ["type", "value_type"],
  hostinterface: ["type"],
  proxy: ["operating_mode", "status", "interface", "proxy_groupid"],
};

/** Zabbix adds these to the entries of a list, and does not take them back. */
const isReadOnly = (name: string): boolean => name.endsWith("id") || name === "automatic";

export const asText = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "number" ? String(part) : part)));

const entriesOf = (object: string, row: Fields, field: string): Fields[] =>
  recordsOf(row[memberOf(object, field)]);

/** A field's current value. An expression has item ids in place of keys. */
export function currentValue(object: string, row: Fields, field: string): unknown {
  const value = row[memberOf(object, field)];
  if (EXPRESSION_FIELDS.includes(field) && row.functions) return withItemIds(row, field);
  if (!Array.isArray(value) || field === "inventory" || field === "details") return value;
  const entries = entriesOf(object, row, field);
  const reference = referenceOf(object, field);
  if (reference) return entries.map((entry) => pick(entry, [reference.key]));
  if (field === "timeperiods") return value.map((period: TimePeriod) => writablePeriod(period));
  const names = entryFieldsOf(field);
  if (names.length === 0) return value;
  // Discovery's own tags stay, whatever list is sent.
  const own = entries.filter((entry) => field !== "tags" || entry.automatic !== MADE_BY_DISCOVERY);
  return own.map((entry) => pick(entry, names));
}

/** A newer Zabbix may have added a field, which a list rebuilt without it would lose. */
function unknownEntryField(object: string, old: Fields, field: string): string | undefined {
  const known = entryFieldsOf(field);
  if (known.length === 0) return undefined;
  const names = entriesOf(object, old, field).flatMap(Object.keys);
  return names.find((name) => !known.includes(name) && !isReadOnly(name));
}

/**
 * Whether a replaced list loses an entry that has an id of its own, by which others refer to it.
 */
function losesEntry(object: string, old: Fields, row: Fields, field: string, key: string): boolean {
  const kept = rowsOf(row[field]).map((entry) => String((entry as Fields)[key]));
  return entriesOf(object, old, field).some((entry) => !kept.includes(String(entry[key])));
}

function obstacleTo(object: string, old: Fields, row: Fields, field: string): string | undefined {
  const value = replacedValue(object, old, row, field);
  const isChanged = row[field] !== undefined && !isSame(value, asText(row[field]));
  if (isChanged && LOSSY[object]?.includes(field))
    return `changing '${field}' resets other settings`;
  if (object === "proxy" && field === "hosts") return UNRECORDED_PROXIES;
  if (value === undefined) return `Zabbix does not tell the earlier '${field}'`;
  const unknown = unknownEntryField(object, old, field);
  if (unknown) return `the earlier '${field}' has '${unknown}', which this program does not know`;
  const masked = maskDeep<Fields>({ macro: old.macro, [field]: value }, object)[field];
  if (!isSame(value, masked))
    return `the earlier '${field}' may hold a secret, and is not recorded`;
  if (field === "interfaces" && losesEntry(object, old, row, field, "interfaceid")) {
    return "Zabbix keeps nothing of an interface that is removed";
  }
  if (field === "macros" && entriesOf(object, old, field).some((own) => own.value === undefined)) {
    return "Zabbix does not tell the value of a secret macro";
  }
  const switchesOff = field === "inventory_mode" && String(row[field]) === INVENTORY_OFF;
  return switchesOff && isChanged ? "switching the inventory off erases it" : undefined;
}

/** The fields that an update of `row` may change, and that are in use in `old`. */
function affectedFields(object: string, old: Fields, row: Fields): string[] {
  const touched = Object.keys(row);
  const couplings = COUPLINGS.filter(
    (own) => own.object.test(object) && own.fields.some((field) => touched.includes(field)),
  );
  const isUsed = (field: string): boolean =>
    couplings.every(({ inUse }) => inUse?.[field]?.(old) ?? true);
  return unique([...touched, ...couplings.flatMap(({ fields }) => fields)]).filter(isUsed);
}

/** What `row` replaces in a field, as it can be sent back. */
function replacedValue(object: string, old: Fields, row: Fields, field: string): unknown {
  const value = currentValue(object, old, field);
  // An update of the inventory leaves the entries that it does not name.
  if (field === "inventory" && isRecord(value)) return pick(value, Object.keys(row[field] ?? {}));
  if (field !== "macros") return value;
  // A macro that the update removes has to be made again, under a new id.
  const kept = rowsOf(row.macros).map((entry) => String((entry as Fields).hostmacroid));
  return (value as Fields[]).map(({ hostmacroid, ...macro }) =>
    kept.includes(String(hostmacroid)) ? { hostmacroid, ...macro } : macro,
  );
}

export type Earlier = { fields: Fields; isSame: boolean } | { impossible: string };

/** What reverses `row`, which holds the fields to change in `old`. */
export function earlierState(object: string, old: Fields, row: Fields): Earlier {
  const affected = affectedFields(object, old, row);
  const impossible = affected.map((field) => obstacleTo(object, old, row, field)).find(Boolean);
  if (impossible) return { impossible };
  return {
    fields: Object.fromEntries(
      affected.map((field) => [field, replacedValue(object, old, row, field)]),
    ),
    isSame: Object.entries(row).every(([field, value]) =>
      isSame(currentValue(object, old, field), asText(value)),
    ),
  };
}
