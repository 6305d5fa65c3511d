// Makes hosts and templates, with their items and triggers, from the short forms in specs.ts.
import type { Lab } from "./lab.ts";
import {
  type CreatedHost,
  type HostSpec,
  ITEM_TYPES,
  type ItemSpec,
  type Row,
  SEVERITIES,
  type TemplateSpec,
  type TriggerSpec,
  VALUE_TYPES,
} from "./specs.ts";

const NEEDS_INTERFACE: unknown[] = [ITEM_TYPES.agent, ITEM_TYPES.simple];

const PING: ItemSpec = {
  key: "agent.ping",
  name: "Zabbix agent ping",
  type: ITEM_TYPES.agent,
  valueType: "unsigned",
  delay: "5s",
};

const pairs = (name: string, values: Record<string, string> = {}): Row[] =>
  Object.entries(values).map(([key, value]) => ({ [name]: key, value }));

const zip = (names: string[], ids: string[]): Row =>
  Object.fromEntries(names.map((name, at) => [name, ids[at] ?? ""]));

function triggerFields(host: string, spec: TriggerSpec): object {
  const { name, key, expression, severity = "warning", tags, ...rest } = spec;
  return {
    description: name,
    expression: (expression ?? `last(//${key})>0`).replaceAll("(//", `(/${host}/`),
    priority: typeof severity === "number" ? severity : SEVERITIES[severity],
    tags: pairs("tag", tags),
    ...rest,
  };
}

type Owner = Pick<CreatedHost, "hostid" | "interfaceid">;

async function itemFields(
  lab: Lab,
  { hostid, interfaceid }: Owner,
  spec: ItemSpec,
): Promise<object> {
  const { key, name = key, valueType = "float", tags, valueMap, ...rest } = spec;
  const mappings = Object.entries(valueMap ?? {}).map(([value, newvalue]) => ({ value, newvalue }));
  return {
    hostid,
    key_: key,
    name,
    type: ITEM_TYPES.trapper,
    value_type: VALUE_TYPES[valueType],
    history: "90d",
    tags: pairs("tag", tags),
    ...(NEEDS_INTERFACE.includes(rest.type) && { interfaceid }),
    ...(valueMap && {
      valuemapid: await lab.create("valuemap", { hostid, name: key.slice(0, 64), mappings }),
    }),
    ...rest,
  };
}

/** Creates the items, and those that a trigger's `key` implies. Returns their ids by key. */
async function createItems(
  lab: Lab,
  owner: Owner,
  { items = [], triggers = [] }: TemplateSpec,
): Promise<Row> {
  const given = new Set(items.map(({ key }) => key));
  const implied = new Set(triggers.flatMap(({ key }) => key ?? [])).difference(given);
  const all = [...items, ...[...implied].map((key) => ({ key }))];
  const fields = await Promise.all(all.map((item) => itemFields(lab, owner, item)));
  const keys = all.map(({ key }) => key);
  return zip(keys, await lab.createAll("item", fields));
}

async function createTriggers(lab: Lab, { host, triggers = [] }: TemplateSpec): Promise<Row> {
  const fields = triggers.map((trigger) => triggerFields(host, trigger));
  const names = triggers.map(({ name }) => name);
  return zip(names, await lab.createAll("trigger", fields));
}

const templateIds = (lab: Lab, namesOrIds: string[] = []): Promise<string[]> =>
  Promise.all(namesOrIds.map((name) => (/^\d+$/.test(name) ? name : lab.templateId(name))));

async function createOwner(
  lab: Lab,
  object: "host" | "template",
  spec: TemplateSpec,
): Promise<CreatedHost> {
  const { groups = [], items, triggers, tags, macros, templates, ...fields } = spec;
  const groupObject = object === "template" && lab.atLeast("6.2") ? "templategroup" : "hostgroup";
  const groupids = await Promise.all(groups.map((name) => lab.groupId(name, groupObject)));
  const hostid = await lab.create(object, {
    groups: groupids.map((groupid) => ({ groupid })),
    tags: pairs("tag", tags),
    macros: pairs("macro", macros),
    templates: (await templateIds(lab, templates)).map((templateid) => ({ templateid })),
    ...fields,
  });
  const interfaces = fields.interfaces
    ? await lab.rpc<Row[]>("hostinterface.get", { hostids: hostid })
    : [];
  const owner = { hostid, interfaceid: interfaces[0]?.interfaceid };
  return {
    ...owner,
    host: spec.host,
    items: await createItems(lab, owner, spec),
    triggers: await createTriggers(lab, spec),
  };
}

async function inheritsPing(lab: Lab, { templates }: HostSpec): Promise<boolean> {
  if (!templates?.length) return false;
  const templateids = await templateIds(lab, templates);
  return (
    (await lab.rpc("item.get", { templateids, filter: { key_: PING.key }, countOutput: true })) !==
    "0"
  );
}

export async function createHost(lab: Lab, spec: HostSpec): Promise<CreatedHost> {
  const { agent, snmp, proxyid, items = [], ...rest } = spec;
  if (snmp === "up") await lab.startDaemon("snmp");
  const interfaces = [
    ...(agent ? [lab.interfaceTo("agent", agent)] : []),
    ...(snmp ? [lab.interfaceTo("snmp", snmp)] : []),
  ];
  const needsPing = agent && !(await inheritsPing(lab, spec));
  return createOwner(lab, "host", {
    groups: ["Lab"],
    items: needsPing ? [PING, ...items] : items,
    ...(interfaces.length > 0 && { interfaces }),
    ...(proxyid && lab.behindProxy(proxyid)),
    ...rest,
  });
}

export const createTemplate = (lab: Lab, spec: TemplateSpec): Promise<CreatedHost> =>
  createOwner(lab, "template", { groups: ["Templates"], ...spec });
