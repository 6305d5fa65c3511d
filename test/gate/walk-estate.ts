// One object of each kind that the write table knows, and a new value for each of its fields.

const tags = [{ tag: "team", value: "night" }];
const HOUR = 3600;

/** A field whose value is given as `{ row }` needs the others of that row beside it. */
const together = (row) => ({ row });

async function hostsAndTemplates(lab) {
  const firing = { name: "Firing", key: "a", manual_close: 1 };
  const template = await lab.createTemplate({
    host: "Walk template",
    items: [{ key: "shared" }],
    triggers: [{ name: "Shared", key: "shared", severity: "high" }],
  });
  const spare = await lab.createTemplate({ host: "Walk spare", items: [{ key: "spare" }] });
  const host = await lab.createHost({
    host: "walk",
    groups: ["Walk A", "Walk B"],
    agent: "down",
    tags: { env: "prod" },
    macros: { "{$LIMIT}": "90" },
    templates: [template.hostid],
    items: [{ key: "b" }, { key: "mapped", valueMap: { 1: "up" } }],
    triggers: [firing, { name: "Limit", expression: "last(//b)>{$LIMIT}" }],
  });
  const other = await lab.createHost({ host: "walk-other", groups: ["Walk C"] });
  // The host's own settings, which an update of the template overwrites.
  const [copy] = await lab.rpc("trigger.get", { hostids: host.hostid, inherited: true });
  const own = { priority: 1, comments: "Ours", tags: [{ tag: "own", value: "" }] };
  await lab.rpc("trigger.update", { triggerid: copy.triggerid, ...own });
  const [item] = await lab.rpc("item.get", { hostids: host.hostid, inherited: true });
  await lab.rpc("item.update", { itemid: item.itemid, description: "Ours", history: "3d" });
  return { template, spare, host, other };
}

function itemSamples(id, base, host, valuemapid) {
  const values = {
    ...base,
    description: "Changed",
    tags,
    status: 1,
    name: "Renamed",
    type: together({ type: 5, delay: "1h" }),
    delay: together({ type: 5, delay: "2h" }),
    units: "B",
    valuemapid,
    interfaceid: together({ type: 0, delay: "1h", interfaceid: host.interfaceid }),
    master_itemid: together({ type: 18, master_itemid: host.items.b }),
    snmp_oid: "1.3",
    trapper_hosts: "127.0.0.1",
    timeout: "5s",
    logtimefmt: "yyyy",
    inventory_link: 0,
    preprocessing: [{ type: 1, params: "2", error_handler: 0, error_handler_params: "" }],
    history: "1d",
    trends: "2d",
    value_type: 3,
    discover: 1,
  };
  return { ids: [id].flat(), base, values: { ruleid: "1", ...values } };
}

function triggerSamples(ids, item, dependency) {
  const base = { description: "New", expression: `last(${item})>1` };
  const values = {
    description: "Renamed",
    expression: `min(${item},5m)>7 and find(${item},,"eq","{3}")=0`,
    priority: 5,
    status: 1,
    comments: "Changed",
    event_name: "Changed",
    opdata: "Changed",
    type: 1,
    manual_close: 1,
    recovery_mode: 2,
    recovery_expression: together({ recovery_mode: 1, recovery_expression: `last(${item})<0` }),
    correlation_mode: 0,
    correlation_tag: together({ correlation_mode: 1, correlation_tag: "other" }),
    tags,
    dependencies: [{ triggerid: dependency }],
    discover: 1,
    url: "https://wiki.example.com",
    url_name: "Wiki",
  };
  return { ids, base, values };
}

async function graphSamples(lab, object, itemid, other) {
  const fields = { name: object, width: 900, height: 200, gitems: [{ itemid, color: "00AA00" }] };
  const id = await lab.create(object, { ...fields, ymin_type: 2, ymin_itemid: other });
  const values = {
    name: "Renamed",
    width: 500,
    height: 100,
    graphtype: 1,
    gitems: [...fields.gitems, { itemid: other, color: "AA0000", drawtype: 2 }],
    percent_left: 95,
    percent_right: 5,
    show_3d: 1,
    show_legend: 0,
    show_work_period: 0,
    show_triggers: 0,
    yaxismin: 1,
    yaxismax: 7,
    ymin_type: 1,
    ymax_type: 1,
    ymin_itemid: together({ ymin_type: 2, ymin_itemid: itemid }),
    ymax_itemid: together({ ymax_type: 2, ymax_itemid: other }),
    discover: 1,
  };
  return { ids: [id], base: { ...fields, name: "New" }, values };
}

async function maintenanceSamples(lab, { host, other }) {
  const id = await lab.createMaintenance("Window", { hostids: [other.hostid] }, { tags });
  const start = Math.floor(Date.now() / 60_000) * 60;
  const [hostids, groupids] = [[host.hostid], [await lab.groupId("Walk A")]];
  const base = {
    name: "New",
    active_since: start,
    active_till: start + HOUR,
    hosts: [{ hostid: other.hostid }],
    timeperiods: [{ timeperiod_type: 0, start_date: start, period: HOUR }],
  };
  const values = {
    ...base,
    description: "Changed",
    maintenance_type: 1,
    tags_evaltype: 2,
    hosts: [{ hostid: host.hostid }],
    groups: [{ groupid: groupids[0] }],
    hostids: together({ hosts: undefined, hostids }),
    groupids,
    timeperiods: [{ timeperiod_type: 3, dayofweek: 1, start_time: HOUR, period: HOUR }],
    tags: [{ tag: "other", operator: 0, value: "x" }],
    triggers: [{ triggerid: host.triggers.Limit }],
    event_names: [{ operator: 2, value: "x" }],
  };
  return { ids: [id], base, values };
}

async function serviceSamples(lab) {
  const service = { name: "Shop", algorithm: 1, sortorder: 0 };
  const propagation = { propagation_rule: 1, propagation_value: 2 };
  const [serviceid, other] = await lab.createAll("service", [
    { ...service, ...propagation },
    { ...service, name: "Till" },
  ]);
  const sla = {
    name: "Gold",
    period: 1,
    slo: 99,
    timezone: "UTC",
    effective_date: 1_700_006_400,
    service_tags: [{ tag: "a" }],
  };
  const slaid = await lab.create("sla", { ...sla, status: 1 });
  return {
    service: {
      ids: [serviceid],
      base: service,
      values: {
        name: "Renamed",
        algorithm: 2,
        sortorder: 5,
        weight: 3,
        propagation_rule: together({ propagation_rule: 3, propagation_value: 0 }),
        propagation_value: together({ propagation_rule: 2, propagation_value: 1 }),
        description: "Changed",
        problem_tags: [{ tag: "a", operator: 0, value: "b" }],
        status_rules: [{ type: 0, limit_value: 1, limit_status: 2, new_status: 3 }],
        tags,
        parents: [{ serviceid: other }],
        children: [{ serviceid: other }],
      },
    },
    sla: {
      ids: [slaid],
      base: { ...sla, name: "New" },
      values: {
        name: "Renamed",
        period: 2,
        slo: 98.5,
        effective_date: 1_700_092_800,
        timezone: "Europe/Riga",
        status: 0,
        description: "Changed",
        service_tags: [{ tag: "b", operator: 2, value: "c" }],
        schedule: [{ period_from: 0, period_to: HOUR }],
        excluded_downtimes: [{ name: "Move", period_from: 1e9, period_to: 1e9 + HOUR }],
      },
    },
  };
}

async function networkSamples(lab, { host, other }) {
  const proxyid = await lab.createProxy("walk-proxy");
  const group = lab.atLeast("7.0") ? await lab.create("proxygroup", { name: "Edge" }) : "1";
  const address = { type: 1, main: 1, useip: 1, ip: "127.0.0.1", dns: "", port: "1" };
  const macro = { macro: "{$OTHER}", value: "5", type: 0, description: "Changed" };
  const [{ hostmacroid }] = await lab.rpc("usermacro.get", { hostids: host.hostid });
  const local = { proxy_groupid: group, local_address: "127.0.0.1" };
  return {
    proxyid,
    group,
    address,
    hostinterface: {
      ids: [host.interfaceid],
      base: { hostid: other.hostid, ...address },
      values: { ...address, hostid: host.hostid, dns: "localhost", details: [] },
    },
    usermacro: {
      ids: [hostmacroid],
      base: { hostid: host.hostid, macro: '{$LIMIT:"x"}', value: "5" },
      values: { ...macro, hostid: host.hostid, automatic: 0 },
    },
    proxy: {
      ids: [proxyid],
      base: lab.atLeast("7.0") ? { name: "new", operating_mode: 0 } : { host: "new", status: 5 },
      values: {
        ...{ name: "renamed", host: "renamed", description: "Changed", address: "127.0.0.1" },
        ...{ operating_mode: 0, status: 5, port: "10051", interface: address, local_port: "10051" },
        ...{ allowed_addresses: "127.0.0.1", proxy_address: "127.0.0.1" },
        hosts: [{ hostid: other.hostid }],
        proxy_groupid: together(local),
        local_address: together(local),
      },
    },
    proxygroup: {
      ids: [group],
      base: { name: "New" },
      values: { name: "Renamed", description: "Changed", failover_delay: "2m", min_online: "2" },
    },
  };
}

async function ownerSamples(lab, { host, other, template, spare }, { proxyid, group, address }) {
  const templateGroup = lab.atLeast("6.2") ? "templategroup" : "hostgroup";
  const [a, c] = [await lab.groupId("Walk A"), await lab.groupId("Walk C")];
  const [t, u] = await Promise.all(
    ["Templates", "Walk T"].map((n) => lab.groupId(n, templateGroup)),
  );
  const links = [{ templateid: spare.hostid }];
  const macros = [{ macro: "{$NEW}", value: "1" }];
  const shared = { description: "Changed", tags, host: "renamed", name: "Renamed", macros };
  return {
    host: {
      ids: [host.hostid],
      base: { host: "new", groups: [{ groupid: a }] },
      values: {
        ...shared,
        status: 1,
        groups: [{ groupid: c }],
        templates: links,
        templates_clear: [{ templateid: template.hostid }],
        interfaces: [{ ...address, interfaceid: host.interfaceid }],
        ...{ monitored_by: 0, proxyid, proxy_groupid: group, proxy_hostid: proxyid },
        inventory: together({ inventory_mode: 0, inventory: { os: "Linux" } }),
        inventory_mode: 0,
      },
      massadd: {
        subject: { hosts: [{ hostid: other.hostid }] },
        values: { groups: [{ groupid: a }], templates: links, macros, interfaces: [address] },
      },
      massremove: {
        subject: { hostids: [host.hostid] },
        values: {
          groupids: [a, c],
          templateids: [template.hostid],
          templateids_clear: [template.hostid],
          macros: ["{$LIMIT}"],
        },
      },
    },
    template: {
      ids: [template.hostid],
      base: { host: "new", groups: [{ groupid: t }] },
      values: {
        ...shared,
        vendor_name: together({ vendor_name: "Us", vendor_version: "1" }),
        vendor_version: together({ vendor_name: "Us", vendor_version: "2" }),
        groups: [{ groupid: u }],
        templates: links,
        templates_clear: links,
      },
      massadd: {
        subject: { templates: [{ templateid: template.hostid }] },
        values: { groups: [{ groupid: u }], templates_link: links, macros },
      },
      massremove: {
        subject: { templateids: [template.hostid] },
        values: {
          groupids: [u],
          templateids_link: [spare.hostid],
          templateids_clear: [spare.hostid],
          macros: ["{$NEW}"],
        },
      },
    },
    hostgroup: {
      ids: [a],
      base: {},
      values: { name: "Renamed" },
      massadd: {
        subject: { groups: [{ groupid: a }] },
        values: { hosts: [{ hostid: other.hostid }, { hostid: host.hostid }] },
      },
      massremove: { subject: { groupids: [a] }, values: { hostids: [host.hostid] } },
    },
    templategroup: {
      ids: [u],
      base: {},
      values: { name: "Renamed" },
      massadd: {
        subject: { groups: [{ groupid: u }] },
        values: { templates: [{ templateid: template.hostid }] },
      },
      massremove: { subject: { groupids: [u] }, values: { templateids: [template.hostid] } },
    },
  };
}

async function discoverySamples(lab, { host }, valuemapid) {
  const { hostid } = host;
  const rule = { hostid, name: "Rule", key_: "rule", type: 2 };
  const ruleid = await lab.create("discoveryrule", { ...rule, lifetime: "7d" });
  const prototype = { hostid, ruleid, type: 2, value_type: 0, name: "Found", key_: "found[{#A}]" };
  const itemid = await lab.create("itemprototype", prototype);
  const path = "/walk/found[{#A}]";
  const triggerid = await lab.create("triggerprototype", {
    description: "Found",
    expression: `last(${path})>0`,
  });
  return {
    itemprototype: itemSamples(itemid, { ...prototype, key_: "new[{#A}]" }, host, valuemapid),
    triggerprototype: triggerSamples([triggerid], path, host.triggers.Limit),
    graphprototype: await graphSamples(lab, "graphprototype", itemid, host.items.b),
    discoveryrule: {
      ids: [ruleid],
      values: {
        lifetime_type: 2,
        lifetime: "1d",
        enabled_lifetime_type: 1,
        enabled_lifetime: together({ enabled_lifetime_type: 0, enabled_lifetime: "1h" }),
      },
    },
  };
}

/** By object: `ids` to update and delete, `base` for a create, and `values` by field. */
export async function buildSamples(lab) {
  const owners = await hostsAndTemplates(lab);
  const { host, template } = owners;
  const { hostid, items } = host;
  const network = await networkSamples(lab, owners);
  const [{ valuemapid }] = await lab.rpc("valuemap.get", { hostids: hostid });
  const recovering = await lab.create("trigger", {
    description: "Recovering",
    expression: 'last(/walk/a)>5 and count(/walk/b,#3,"gt","1")>0',
    ...{ recovery_mode: 1, recovery_expression: "last(/walk/a)<2" },
    ...{ correlation_mode: 1, correlation_tag: "team" },
  });
  await lab.send([{ host: "walk", key: "a", value: 1 }]);
  const eventids = [await lab.problemOf(host.triggers.Firing)];
  const mappings = [{ value: "0", newvalue: "down" }];
  const globalmacroid = (await lab.rpc("usermacro.createglobal", { macro: "{$G}", value: "1" }))
    .globalmacroids[0];
  const newItem = { hostid, name: "New", key_: "new", type: 2, value_type: 0 };
  return {
    ...network,
    ...(await ownerSamples(lab, owners, network)),
    ...(await discoverySamples(lab, owners, valuemapid)),
    ...(await serviceSamples(lab)),
    maintenance: await maintenanceSamples(lab, owners),
    item: itemSamples([items.a, template.items.shared], newItem, host, valuemapid),
    trigger: {
      ...triggerSamples([recovering], "/walk/b", host.triggers.Limit),
      onTemplate: triggerSamples([template.triggers.Shared], "/Walk template/shared", recovering),
    },
    graph: await graphSamples(lab, "graph", items.a, items.b),
    valuemap: {
      ids: [valuemapid],
      base: { hostid, name: "New", mappings },
      values: { hostid, name: "Renamed", mappings },
    },
    globalmacro: {
      ids: [globalmacroid],
      base: { macro: "{$H}", value: "2" },
      values: { macro: "{$H}", value: "2", type: 0, description: "Changed" },
    },
    mediatype: { ids: [await lab.createScriptMedia("Walk")], values: { status: 1 } },
    event: {
      acknowledge: {
        subject: { eventids },
        values: {
          action: 2,
          message: together({ action: 6, message: "Seen" }),
          severity: together({ action: 8, severity: 5 }),
          suppress_until: together({ action: 32, suppress_until: 0 }),
        },
      },
    },
  };
}
