// Zabbix's numbers for things that several parts of the program look at. Its API sends them as
// text.

/** The `status` of a host, item, trigger, action, media type and most else. */
export const [ENABLED, DISABLED] = ["0", "1"];
export const isEnabled = ({ status }: { status: string }): boolean => status === ENABLED;
/** The `status` of a host that is a template. */
export const TEMPLATE = "3";
/** In an object's `flags`. */
export const DISCOVERED = "4";
export const DEPENDENT_ITEM = "18";
/** An item's `value_type`. */
export const UNSIGNED = "3";
/** A macro that is neither secret nor kept in a vault. */
export const TEXT_MACRO = "0";
/** A `maintenance_type`. */
export const NO_DATA_COLLECTION = "1";
/** In place of the maintenance's id, where a person suppressed the problem. */
export const MANUAL_SUPPRESSION = "0";
/** In place of the media type's id, in an operation that uses every one. */
export const ALL_MEDIA = "0";
/** The `templateid` of an object that comes from no template. */
export const NOT_INHERITED = "0";
/** The `value` of a trigger that is in the problem state. */
export const FIRING = "1";
/** The `type` of a preprocessing step. */
export const JAVASCRIPT_STEP = "21";
/** A host's `monitored_by`. */
export const MONITORED_BY = { server: "0", proxy: "1", proxy_group: "2" };
/** The bits in a problem update's `action`. */
export const UPDATE_BITS = {
  close: 1,
  ack: 2,
  message: 4,
  severity: 8,
  unack: 16,
  suppress: 32,
  unsuppress: 64,
  cause: 128,
  symptom: 256,
};
