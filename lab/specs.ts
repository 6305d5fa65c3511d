/** Fields of the API's own object, passed on as they are. */
type ApiFields = Record<string, unknown>;

export type Row = Record<string, string>;

export const SEVERITIES = {
  "not classified": 0,
  information: 1,
  warning: 2,
  average: 3,
  high: 4,
  disaster: 5,
};
export const VALUE_TYPES = { float: 0, character: 1, log: 2, unsigned: 3, text: 4 };
export const ITEM_TYPES = {
  agent: 0,
  trapper: 2,
  simple: 3,
  internal: 5,
  calculated: 15,
  http: 19,
  snmp: 20,
};
export const ROLE_IDS = { user: "1", admin: "2", super: "3" };
export const PERMISSIONS = { deny: 0, read: 2, write: 3 };

export type Severity = keyof typeof SEVERITIES;

/** A float trapper item named after its key, unless told otherwise. */
export interface ItemSpec extends ApiFields {
  key: string;
  name?: string;
  valueType?: keyof typeof VALUE_TYPES;
  tags?: Record<string, string>;
  /** Names by value, such as `{ 0: "down", 1: "up" }`. */
  valueMap?: Record<string, string>;
}

export interface TriggerSpec extends ApiFields {
  name: string;
  /**
   * Short for the expression `last(//KEY)>0`, on a trapper item that is created if it is not among
   * the items.
   */
  key?: string;
  /** `//KEY` stands for an item of the trigger's own host. */
  expression?: string;
  severity?: Severity | number;
  tags?: Record<string, string>;
}

export interface TemplateSpec extends ApiFields {
  host: string;
  /** Group names; missing groups are created. */
  groups?: string[];
  items?: ItemSpec[];
  triggers?: TriggerSpec[];
  tags?: Record<string, string>;
  macros?: Record<string, string>;
  /** Template ids or names. */
  templates?: string[];
}

export interface HostSpec extends TemplateSpec {
  name?: string;
  /**
   * Adds an agent interface and an `agent.ping` item, aimed at the lab's agent or at its closed
   * port.
   */
  agent?: "up" | "down";
  /**
   * Adds an SNMP interface, aimed at the lab's SNMP agent, which it starts, or at the closed port.
   */
  snmp?: "up" | "down";
  proxyid?: string;
}

export interface CreatedHost {
  hostid: string;
  host: string;
  interfaceid?: string;
  /** Ids of the host's own items by key, and of its own triggers by name. */
  items: Record<string, string>;
  triggers: Record<string, string>;
}

export interface UserSpec extends ApiFields {
  username: string;
  type?: keyof typeof ROLE_IDS;
  /** By host group name. */
  rights?: Record<string, keyof typeof PERMISSIONS>;
  /** More fields for the user's own group, such as `tag_filters`. */
  group?: ApiFields;
}

export interface CreatedUser {
  userid: string;
  usrgrpid: string;
  token: string;
}
