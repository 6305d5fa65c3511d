// Adds to the small estate what the estate-wide answers need, each with a known answer.
export const [HOUR, DAY] = [3600, 86_400];
export const MARKER = "marker-7f3a9c";

const high = (name, key) => ({ name, key, severity: "high" });

async function configure(lab, now) {
  const hosts = {};
  const add = async (host, group, spec = {}) => {
    hosts[host] = await lab.createHost({ host, groups: [group], ...spec });
    return hosts[host];
  };
  const window = (name, hostid, start, period, maintenance_type = 0) =>
    lab.createMaintenance(
      name,
      { hostids: [hostid] },
      {
        maintenance_type,
        active_since: start,
        active_till: start + period,
        timeperiods: [{ timeperiod_type: 0, start_date: start, period }],
      },
    );

  const up1 = await add("up1", "Uptime", {
    triggers: [
      high("Service A", "a"),
      { name: "Service B", key: "b", severity: "disaster" },
      { name: "Slow", key: "c" },
    ],
  });
  await add("up2", "Uptime", { triggers: [high("Service A", "a")] });
  await add("up3", "Uptime", { triggers: [high("Service A", "a")] });
  await add("up4", "Uptime");
  await window("Patching", up1.hostid, now - 6 * HOUR, HOUR);

  // A prototype two templates up, which only its chain of parents ties to the hosts.
  const base = await lab.createTemplate({
    host: "Ports",
    macros: { "{$PORT.MAX}": "10", "{$PORT.PASSWORD}": "1" },
  });
  const ruleid = await lab.create("discoveryrule", {
    hostid: base.hostid,
    name: "Ports",
    key_: "ports",
    type: 2,
  });
  await lab.create("itemprototype", {
    hostid: base.hostid,
    ruleid,
    name: "Port {#P}",
    key_: "port[{#P}]",
    type: 2,
    value_type: 3,
  });
  await lab.create("triggerprototype", {
    description: "Port {#P} is down",
    expression: "last(/Ports/port[{#P}])>0",
    priority: 3,
  });
  const model = await lab.createTemplate({ host: "Switch model", templates: [base.hostid] });
  await add("sw1", "Switches", { templates: [model.hostid] });
  await add("sw2", "Switches", { templates: [base.hostid] });

  await add("app1", "Apps", { triggers: [high("Queue is stuck", "a")] });
  await add("app2", "Apps", { triggers: [{ name: "Orders are late", key: "a" }] });
  await add("till1", "Tills", {
    triggers: [
      { name: "Printer is jammed", key: "a" },
      { name: "Drawer is open", key: "b" },
    ],
  });
  const forgotten = await add("old1", "Forgotten", { triggers: [high("Fan has failed", "a")] });
  await window("Move to new rack", forgotten.hostid, now - 20 * DAY, 300 * DAY);
  await window("Powered off", (await add("old2", "Forgotten")).hostid, now - 3 * DAY, 9 * DAY, 1);

  const mediatypeid = await lab.createScriptMedia("Broken pager", "echo gateway refused; exit 1", {
    maxattempts: 1,
  });
  const medias = [{ mediatypeid, sendto: "app-oncall" }];
  const { userid } = await lab.createUser({
    username: "app-oncall",
    rights: { Apps: "read" },
    medias,
  });
  await lab.create("action", {
    name: "Page the app team",
    eventsource: 0,
    filter: {
      evaltype: 0,
      conditions: [{ conditiontype: 1, operator: 0, value: hosts.app1.hostid }],
    },
    operations: [
      { operationtype: 0, opmessage: { default_msg: 1, mediatypeid }, opmessage_usr: [{ userid }] },
    ],
  });

  const items = [
    { key: "vol[a,pused]", name: "Volume fill", units: "%" },
    { key: "vol[a,used]", name: "Volume bytes", units: "B", valueType: "unsigned" },
    { key: "vol[a,total]", name: "Size", units: "B", valueType: "unsigned" },
    { key: "load", name: "Work load" },
  ];
  for (const host of ["m1", "m2", "m3", "m4"]) await add(host, "Metrics", { items });
  await add("gaps1", "Gaps", {
    items: [
      { key: "cpu.util", name: "CPU utilization", units: "%" },
      { key: "cpu.util[,idle]", name: "CPU idle time", units: "%" },
      { key: "archive[pused]", name: "Archive fill", units: "%" },
    ],
  });
  return { hosts, base };
}

/** Stored directly: the server would write trends only as the hours pass. */
function storeMetrics(lab, hosts, now) {
  const id = (host, key) => hosts[host].items[key];
  const hour = now - (now % HOUR);
  const trends = (table, itemid, level, hours = 160) => `
    insert into ${table} select ${itemid}, clock, 60, ${level}, ${level}, ${level}
    from generate_series(1, ${hours}) n, lateral (select ${hour} - n * ${HOUR} as clock) c,
      lateral (select (${now} - clock - 1800) / 86400.0 as age) a;`;
  const values = (table, itemid, value, first, last, step) => `
    insert into ${table} (itemid, clock, value) select ${itemid}, ${now} - ago, ${value}
    from generate_series(${first}, ${last}, ${step}) ago;`;
  const fill = (host) => id(host, "vol[a,pused]");
  return lab.sql(
    [
      // 10 days left with a wild hour; 20 days left after a clean-up; flat; and three hours of
      // data.
      trends("trends", fill("m1"), "case when n = 50 then 100 else 80 - 2 * age end"),
      trends("trends", fill("m2"), "40 - 3 * age + case when age > 2 then 45 else 0 end"),
      trends("trends", fill("m3"), "90"),
      trends("trends", fill("m4"), "10 - 50 * age", 3),
      ...[80, 40, 90].map((level, index) =>
        values("history", fill(`m${index + 1}`), level, 0, 0, 1),
      ),
      values("history", fill("m4"), 10, 2 * DAY, 2 * DAY, 1),
      // 500 of 1,000 GB, growing by 100 a day.
      trends("trends_uint", id("m1", "vol[a,used]"), "greatest(0, 5e11 - 1e11 * age)", 100),
      values("history_uint", id("m1", "vol[a,used]"), 5e11, 0, 0, 1),
      values("history_uint", id("m1", "vol[a,total]"), 1e12, 0, 0, 1),
      // Well away from the edges of an hour's window, so that the time that the tests take changes
      // nothing.
      values(
        "history",
        id("m1", "load"),
        "case when ago < 3600 then 30 else 10 end",
        600,
        6000,
        5400,
      ),
      values(
        "history",
        id("m2", "load"),
        "case ago when 1200 then 5 when 1800 then 45 else 50 end",
        1200,
        1800,
        600,
      ),
      values("history", id("m2", "load"), 50, 5000, 5000, 1),
      // An hour whose trend was lost, with a spike in its history; and a disk that is checked once
      // a day.
      trends("trends", id("gaps1", "cpu.util"), "10"),
      `delete from trends where itemid = ${id("gaps1", "cpu.util")} and clock = ${hour - 10 * HOUR};`,
      values(
        "history",
        id("gaps1", "cpu.util"),
        99,
        now - hour + 9.5 * HOUR,
        now - hour + 9.5 * HOUR,
        1,
      ),
      values("history", id("gaps1", "cpu.util"), 10, 0, 0, 1),
      values("history", id("gaps1", "cpu.util[,idle]"), 90, 0, 0, 1),
      values("history", id("gaps1", "archive[pused]"), "80 - ago / 86400.0", 0, 20 * DAY, DAY),
      // Twice what one request may hold, and no trends.
      values(
        "history",
        id("m3", "load"),
        "case when ago = 150000 then 777 else 1 end",
        10_000,
        200_000,
        1,
      ),
    ].join(""),
  );
}

/** Changes that the audit log records, with the marker in every place that can hold a secret. */
async function makeChanges(lab, { hosts, base }) {
  const { hostid, triggers } = hosts.up3;
  const url = `http://127.0.0.1:${lab.closedPort}/${MARKER}`;
  const headers = (value) => (lab.atLeast("7.0") ? [{ name: MARKER, value }] : { [MARKER]: value });
  const item = {
    hostid,
    name: "Status page",
    key_: `page[${MARKER}]`,
    type: 19,
    value_type: 3,
    delay: "1h",
    status: 1,
  };
  const itemid = await lab.create("item", { ...item, url, headers: headers(MARKER) });
  await lab.rpc("item.update", {
    itemid,
    delay: "2h",
    key_: `page[${MARKER}2]`,
    url: `${url}2`,
    headers: headers(`${MARKER}2`),
    posts: MARKER,
  });
  const triggerid = await lab.create("trigger", {
    description: "Page is slow",
    expression: `last(/up3/page[${MARKER}2])>5`,
  });
  await lab.rpc("trigger.update", {
    triggerid,
    expression: `last(/up3/page[${MARKER}2])>9`,
    comments: MARKER,
    url,
  });
  await lab.rpc("trigger.update", { triggerid: triggers["Service A"], priority: 5 });
  await lab.rpc("host.update", {
    hostid,
    description: MARKER,
    ipmi_password: MARKER,
    macros: [{ macro: "{$A}", value: MARKER }],
  });
  const macros = await lab.rpc("usermacro.get", { hostids: base.hostid });
  await lab.rpc("template.update", {
    templateid: base.hostid,
    macros: [
      ...macros.map(({ hostmacroid, macro }) => ({
        hostmacroid,
        value: macro === "{$PORT.MAX}" ? "20" : "73914628",
      })),
      { macro: "{$NOTE}", value: MARKER },
    ],
  });
  const { globalmacroids } = await lab.rpc("usermacro.createglobal", {
    macro: "{$SITE}",
    value: MARKER,
  });
  await lab.rpc("usermacro.updateglobal", {
    globalmacroid: globalmacroids[0],
    value: `${MARKER}2`,
  });
  const hook = {
    name: "Hook",
    type: 4,
    status: 1,
    script: `return '${MARKER}';`,
    parameters: [{ name: MARKER, value: MARKER }],
  };
  const mediatypeid = await lab.create("mediatype", hook);
  await lab.rpc("mediatype.update", {
    mediatypeid,
    script: `return '${MARKER}2';`,
    parameters: [{ name: "to", value: MARKER }],
  });
}

export async function seedEstate(lab) {
  const now = Math.floor(Date.now() / 60_000) * 60;
  const made = await configure(lab, now);
  const { hosts } = made;
  const holds = (query, what) => lab.until(() => lab.sql(`select 1 ${query}`), what);
  await storeMetrics(lab, hosts, now);
  await lab.restartServer();
  await holds(
    "from hosts where host like 'old_' and maintenance_status = 1 having count(*) = 2",
    "the long maintenance",
  );

  /** Fires and recovers in turn, at these many hours ago. */
  const turns = (host, key, ...ages) =>
    ages.map((age, index) => ({ host, key, value: 1 - (index % 2), clock: now - age * HOUR }));
  await lab.send([
    ...["sw1", "sw2"].map((host) => ({
      host,
      key: "ports",
      value: JSON.stringify([{ "{#P}": host }]),
    })),
    ...turns("up1", "a", 12, 9, 6, 5),
    ...turns("up1", "b", 5.5, 4.5, 3),
    ...turns("up1", "c", 8, 7),
    ...turns("up2", "a", 30, 29, 11, 9.75, 7, 6.9, 4, 1),
    ...["app1", "app2", "till1", "old1"].flatMap((host) => turns(host, "a", 0)),
    ...turns("till1", "b", 0),
  ]);
  await holds(
    "where (select count(*) from triggers where description like 'Port sw_ is down') = 2",
    "discovery",
  );
  await lab.send(["sw1", "sw2"].map((host) => ({ host, key: `port[${host}]`, value: 1 })));

  const open = (host, name) => lab.problemOf(hosts[host].triggers[name]);
  const events = {
    cause: await open("app1", "Queue is stuck"),
    serviceB: await open("up1", "Service B"),
  };
  const symptom = await open("app2", "Orders are late");
  if (lab.atLeast("6.4"))
    await lab.rpc("event.acknowledge", {
      eventids: symptom,
      action: 256,
      cause_eventid: events.cause,
    });
  await lab.rpc("event.acknowledge", {
    eventids: events.serviceB,
    action: 2 | 4,
    message: "Failing over.",
  });
  await lab.sql(
    `update acknowledges set clock = ${now - 3 * HOUR + 600} where eventid = ${events.serviceB}`,
  );
  await Promise.all([open("till1", "Printer is jammed"), open("till1", "Drawer is open")]);
  const proxyid = await lab.createProxy("proxy-tills");
  await lab.rpc("host.update", {
    hostid: hosts.till1.hostid,
    ...(lab.atLeast("7.0") ? { monitored_by: 1, proxyid } : { proxy_hostid: proxyid }),
  });
  await makeChanges(lab, made);

  const rights = { Uptime: "read", Switches: "read", Forgotten: "read", Metrics: "read" };
  const user = await lab.createUser({ username: "viewer", rights });
  const admin = await lab.createUser({ username: "operator", type: "admin", rights });
  await holds(
    "where (select count(*) from problem where name like 'Port sw_ is down') = 2",
    "the ports' problems",
  );
  await holds(
    `where (select count(*) from events where value = 0 and objectid = ${hosts.up2.triggers["Service A"]}) = 4`,
    "up2",
  );
  await holds(`from alerts where eventid = ${events.cause} and status = 2`, "the page to fail");
  await holds(
    "from event_suppress join problem using (eventid) where name = 'Fan has failed'",
    "the suppression",
  );
  if (lab.atLeast("6.4"))
    await holds("from problem where cause_eventid is not null", "the symptom");
  return { now, hosts, events, tokens: { user: user.token, admin: admin.token } };
}

/**
 * Open problems with long names that have nothing in common, and a trigger that flapped for weeks,
 * long ago.
 */
export async function flood(lab, now) {
  const { items, triggers } = await lab.createHost({
    host: "flood1",
    groups: ["Flood"],
    triggers: [high("Link is down", "a")],
  });
  await lab.sql(`
    create temp table open as select 9000000 + n as id, n || repeat(' 監視"', 60) as name
      from generate_series(1, 6000) n;
    insert into triggers (triggerid, expression, description, priority, value)
      select id, '{' || id || '}>0', name, 4, 1 from open;
    insert into functions (functionid, itemid, triggerid, name, parameter)
      select id, ${items.a}, id, 'last', '$' from open;
    insert into events (eventid, objectid, clock, value, name, severity)
      select id, id, ${now + 60}, 1, name, 4 from open;
    insert into problem (eventid, objectid, clock, name, severity)
      select id, id, ${now + 60}, name, 4 from open;
    insert into events (eventid, objectid, clock, value, name, severity)
    select 8000000 + 2 * n + ended, ${triggers["Link is down"]},
      ${now - 90 * DAY} + 100 * n + 30 * ended, 1 - ended,
      'Link is down', 4 - 4 * ended
    from generate_series(1, 25000) n, generate_series(0, 1) ended;
    analyze events;
    insert into event_recovery (eventid, r_eventid) select 8000000 + 2 * n, 8000001 + 2 * n
      from generate_series(1, 25000) n;
    analyze;`);
}
