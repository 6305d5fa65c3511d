export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

const DISCARD_UNCHANGED = [{ type: 19, params: "", error_handler: 0, error_handler_params: "" }];
const UNSIGNED = { valueType: "unsigned" };
const percent = (key, name) => ({ key, name, units: "%" });

async function createHosts(lab) {
  const db = await lab.createHost({
    ...{ host: "db", name: "Main database", groups: ["Databases"] },
    items: [
      percent("system.cpu.util", "CPU utilization"),
      percent("system.cpu.util[,user]", "CPU user time"),
      percent("system.cpu.util[,idle]", "CPU idle time"),
      { key: "backup", name: "Backup writes" },
      { key: "queries", name: "Queries served", ...UNSIGNED },
      { key: "dust", name: "Dust" },
      { key: "pool", name: "Pool size", preprocessing: DISCARD_UNCHANGED },
    ],
    triggers: [{ name: "Database is down", expression: "last(//dust)>1" }],
  });
  const shop = await lab.createHost({
    ...{ host: "shop", groups: ["Shop"] },
    items: [
      percent("system.cpu.util", "CPU utilization"),
      { key: "response", name: "Response time", units: "s" },
      { key: "uptime", name: "Uptime", units: "uptime", ...UNSIGNED },
      { key: "link", name: "Link", valueMap: { 0: "down", 1: "up" }, ...UNSIGNED },
      { key: "version", name: "Agent version", valueType: "character" },
      { key: "app.log", name: "Application log", valueType: "log" },
    ],
    triggers: [
      {
        ...{ name: "Shop is slow", expression: "last(//response)>100" },
        dependencies: [{ triggerid: db.triggers["Database is down"] }],
      },
    ],
  });
  const gone = await lab.createHost({
    host: "gone",
    items: ["a", "b", "c"].map((key) => ({ key })),
  });
  const gauges = Array.from({ length: 120 }, (_, n) => ({ key: `g${n}`, name: `Gauge ${n}` }));
  const crowd = await lab.createHost({ host: "crowd", groups: ["Crowd"], items: gauges });
  return { db, shop, gone, crowd };
}

async function discoverPorts(lab, now) {
  const { hostid } = await lab.createHost({ host: "ports" });
  const trapper = { hostid, type: 2 };
  const ruleid = await lab.create("discoveryrule", { ...trapper, name: "Ports", key_: "ports" });
  await lab.create("itemprototype", {
    ...{ ...trapper, ruleid, value_type: 0 },
    ...{ name: "Errors on port $1", key_: "portErrors[{#PORT}]" },
  });
  const value = JSON.stringify(["eth80443", "eth80444"].map((port) => ({ "{#PORT}": port })));
  await lab.send([{ host: "ports", key: "ports", value }]);
  const store = `insert into history (itemid, clock, value)
    select itemid, ${now + 50 * MINUTE}, 7 from items where key_ = 'portErrors[eth80443]' returning 1`;
  await lab.until(async () => (await lab.sql(store)).length > 0, "the ports to be discovered");
}

/** A shop that became slow soon after its database became busy, among things that mean nothing. */
export async function seedIncident(lab) {
  const now = Math.floor(Date.now() / 1000);
  const fired = now - (now % HOUR) - 3 * HOUR + 20 * MINUTE;
  const { db, shop, gone, crowd } = await createHosts(lab);

  /** `value` is SQL, in which `m` counts the minutes from the event, and `e` is a little noise. */
  const values = (itemid, value, { table = "history", from = -360, to = 15 } = {}) =>
    `insert into ${table} (itemid, clock, ns, value) select ${itemid}, ${fired} + 60 * m, 1, ${value}
     from generate_series(${from}, ${to}) m, lateral (select sin(m * m + ${itemid}) / 2) noise(e);`;
  const once = (itemid, minute, value, table) =>
    values(itemid, value, { table, from: minute, to: minute });
  const step = (minute, from, to) => `case when m < ${minute} then ${from} else ${to} end`;
  const unsigned = { table: "history_uint" };
  const gauges = Object.values(crowd.items);
  await lab.sql(
    [
      values(db.items["system.cpu.util"], `e + ${step(-12, 10, 90)}`),
      values(db.items["system.cpu.util[,user]"], `e + ${step(-12, 5, 80)}`),
      values(db.items["system.cpu.util[,idle]"], `e + ${step(-12, 90, 10)}`),
      values(db.items.backup, "e + case when (m + 14415) % 1440 < 25 then 500 else 2 end", {
        from: -5000,
      }),
      values(db.items.queries, "1e9 + 6000 * m + 100 * e", unsigned),
      values(db.items.dust, step(-10, 0, 0.001)),
      once(db.items.pool, -9000, 5),
      once(db.items.pool, -8, 50),
      values(shop.items["system.cpu.util"], "30 + 4 * e"),
      values(shop.items.response, `e / 100 + ${step(-5, 0.2, 2)}`),
      values(shop.items.uptime, step(-20, "1e6 + 60 * m", "60 * (m + 20)"), unsigned),
      values(shop.items.link, step(-3, 1, 0), unsigned),
      once(shop.items.version, -600, "'7.0.1'", "history_str"),
      once(shop.items.version, -19, "'7.0.2'", "history_str"),
      once(shop.items["app.log"], -4, "'Deadlock on 100% of tables'", "history_log"),
      once(shop.items["app.log"], -3, "'Retrying with password=hunter22'", "history_log"),
      ...Object.values(gone.items).map((itemid) => values(itemid, "5 + e", { to: -10 })),
      ...gauges.map((itemid) =>
        values(itemid, `10 * e + ${itemid === crowd.items.g77 ? step(-9, 100, 200) : 100}`),
      ),
      `insert into trends (itemid, clock, num, value_min, value_avg, value_max)
       select itemid, clock / 3600 * 3600, count(*), min(value), avg(value), max(value) from history
       where itemid in (${[...gauges, db.items.backup]}) group by 1, 2;`,
      `insert into events (eventid, objectid, clock, value, name, severity)
       values (900001, ${shop.triggers["Shop is slow"]}, ${fired}, 1, 'Shop is slow', 4);`,
    ].join("\n"),
  );
  await discoverPorts(lab, now);
  return { fired, eventid: "900001", shop };
}
