// Puts a marker wherever Zabbix hands a stored secret back. Everything that could make a request is disabled.
export const MARKER = "zq7marker";
export const NUMERIC_MARKER = "7391846205";

export async function plantSecrets(lab) {
  const secret = (place) => `${MARKER}-${place}`;
  const url = (place) =>
    `http://user:${secret(place)}@127.0.0.1:${lab.closedPort}/${secret(place)}?k=${secret(place)}`;
  const pairs = (place) =>
    lab.atLeast("7.0") ? [{ name: "X-Key", value: secret(place) }] : { "X-Key": secret(place) };
  const macros = (place) => ({
    "{$DSN}": secret(place),
    "{$DB.PASSWORD}": NUMERIC_MARKER,
    "{$MAX}": "1",
  });
  const psk = { tls_psk_identity: secret("psk"), tls_psk: "ab".repeat(16) };
  const address = { useip: 1, ip: "127.0.0.1", dns: "", port: `${lab.closedPort}` };
  const v3 = {
    version: 3,
    securityname: "monitor",
    securitylevel: 2,
    authpassphrase: secret("auth"),
    privpassphrase: secret("priv"),
  };
  const interfaces = [
    { ...address, type: 1, main: 1 },
    { ...address, type: 2, main: 1, details: { version: 2, community: secret("community") } },
    { ...address, type: 2, main: 0, details: v3 },
    { ...address, type: 4, main: 1 },
  ];

  await lab.rpc("usermacro.createglobal", { macro: "{$GLOBAL}", value: secret("global") });
  const template = await lab.createTemplate({ host: "Vault template", macros: macros("template") });
  const key = `db.ping[monitor,${secret("key")}]`;
  const failing = `db.size[${secret("error")}]`;
  const host = await lab.createHost({
    host: "vault1",
    groups: ["Vault"],
    templates: [template.hostid],
    macros: macros("host"),
    ipmi_username: "admin",
    ipmi_password: secret("ipmi"),
    tls_accept: 3,
    ...psk,
    inventory_mode: 0,
    inventory: { notes: secret("notes"), contact: secret("contact"), url_a: url("inventory") },
    interfaces,
    items: [
      { key, name: "Database ping" },
      {
        key: failing,
        name: "Database size",
        preprocessing: [
          {
            type: 5,
            params: `${secret("regex")}\n\\0`,
            error_handler: 0,
            error_handler_params: "",
          },
        ],
      },
    ],
    triggers: [
      {
        name: "Database down",
        expression: `last(//${key})>={$MAX} and last(//${key})<>{$DSN} and last(//${key})<>{$DB.PASSWORD}`,
        url: url("trigger").replace(/\/[\w-]+\?/, "/runbook?"),
        manual_close: 1,
      },
    ],
  });
  const { hostid } = host;
  await lab.create("usermacro", {
    hostid,
    macro: "{$VAULTED}",
    type: 2,
    value: `secret/${secret("vault")}:key`,
  });

  const off = { hostid, delay: "1d", status: 1 };
  const login = { username: secret("user"), password: secret("password") };
  const jmx = (await lab.rpc("hostinterface.get", { hostids: hostid, filter: { type: 4 } }))[0]
    .interfaceid;
  const checks = [
    {
      type: 19,
      url: url("http"),
      authtype: 1,
      ...login,
      headers: pairs("header"),
      posts: secret("posts"),
      query_fields: [pairs("query")].flat(),
      http_proxy: url("proxy"),
      ssl_key_file: "k",
      ssl_cert_file: "c",
      ssl_key_password: secret("ssl"),
    },
    {
      type: 21,
      preprocessing: [
        { type: 12, params: "$.a", error_handler: 2, error_handler_params: secret("handler") },
      ],
      params: `return '${secret("js")}';`,
      parameters: [{ name: "p", value: secret("parameter") }],
      timeout: "3s",
    },
    { type: 11, params: `select '${secret("sql")}'`, ...login },
    { type: 16, interfaceid: jmx, jmx_endpoint: `service:jmx:${secret("jmx")}`, ...login },
  ];
  const keyed = (kind, suffix) =>
    checks.map((check, index) => ({
      ...off,
      ...check,
      name: `Check ${index}`,
      key_: `${kind}${index}[${secret("argument")}${suffix}]`,
    }));
  const [itemid] = await lab.createAll(
    "item",
    keyed("item", "").map((item) => ({ ...item, value_type: 3 })),
  );
  const [ruleid] = await lab.createAll("discoveryrule", keyed("rule", ""));
  const [prototypeid] = await lab.createAll(
    "itemprototype",
    keyed("prototype", ",{#A}").map((item) => ({ ...item, ruleid, value_type: 3 })),
  );
  await lab.create("triggerprototype", {
    description: "Lost {#A}",
    expression: `last(/vault1/prototype0[${secret("argument")},{#A}])>0`,
    url: url("prototype"),
  });
  const graph = (id) => ({
    name: `Graph ${id}`,
    width: 900,
    height: 200,
    gitems: [{ itemid: id, color: "00AA00" }],
  });
  await lab.create("graph", graph(itemid));
  await lab.create("graphprototype", graph(prototypeid));
  const groupid = await lab.groupId("Vault");
  await lab.create("hostprototype", {
    ruleid,
    host: "{#A}",
    groupLinks: [{ groupid }],
    macros: [{ macro: "{$DSN}", value: secret("hostprototype") }],
    custom_interfaces: 1,
    interfaces: [interfaces[1]],
  });

  const web = {
    headers: [{ name: "X-Key", value: secret("webheader") }],
    variables: [{ name: "{v}", value: secret("variable") }],
  };
  await lab.create("httptest", {
    ...off,
    ...web,
    name: "Login",
    authentication: 1,
    http_user: secret("webuser"),
    http_password: secret("web"),
    http_proxy: url("webproxy"),
    ssl_key_file: "k",
    ssl_cert_file: "c",
    ssl_key_password: secret("webssl"),
    steps: [{ ...web, name: "Post", no: 1, url: url("step"), posts: secret("stepposts") }],
  });
  const dchecks = [
    { type: 11, key_: "1.3.6", ports: "161", snmp_community: secret("dcheck") },
    {
      type: 13,
      key_: "1.3.6",
      ports: "161",
      snmpv3_securityname: "m",
      snmpv3_securitylevel: 2,
      snmpv3_authprotocol: 0,
      snmpv3_privprotocol: 0,
      snmpv3_authpassphrase: secret("dauth"),
      snmpv3_privpassphrase: secret("dpriv"),
    },
  ];
  await lab.create("drule", { name: "Scan", iprange: "127.0.0.1", status: 1, dchecks });
  await lab.create("script", {
    name: "Restart",
    type: 2,
    scope: 2,
    command: secret("command"),
    authtype: 0,
    ...login,
  });
  if (lab.atLeast("7.0"))
    await lab.create("connector", {
      name: "Export",
      status: 0,
      url: url("connector"),
      authtype: 5,
      token: secret("connector"),
    });
  await lab.create("proxy", {
    ...(lab.atLeast("7.0")
      ? { name: "vault-proxy", operating_mode: 0 }
      : { host: "vault-proxy", status: 5 }),
    tls_accept: 2,
    ...psk,
  });
  await lab.create("dashboard", {
    name: "Wall",
    pages: [
      {
        widgets: [
          {
            type: "url",
            width: 4,
            height: 4,
            fields: [{ type: 1, name: "url", value: url("widget") }],
          },
        ],
      },
    ],
  });
  await lab.create("map", {
    name: "Site",
    width: 100,
    height: 100,
    urls: [{ name: "Wiki", url: url("map"), elementtype: 0 }],
  });

  const mail = await lab.create("mediatype", {
    name: "Vault mail",
    type: 0,
    status: 1,
    smtp_server: "127.0.0.1",
    smtp_port: lab.closedPort,
    smtp_helo: "lab",
    smtp_email: "zabbix@example.com",
    smtp_authentication: 1,
    username: "mailer",
    passwd: secret("smtp"),
  });
  const hook = await lab.create("mediatype", {
    name: "Vault hook",
    type: 4,
    status: 0,
    maxattempts: 1,
    script: `throw 'refused ' + JSON.parse(value).token; // ${secret("script")}`,
    parameters: [{ name: "token", value: secret("hook") }],
    message_templates: [
      { eventsource: 0, recovery: 0, subject: secret("subject"), message: secret("template") },
    ],
  });
  await lab.createScriptMedia(
    "Vault script",
    "exit 0",
    lab.atLeast("7.0")
      ? { parameters: [{ sortorder: 0, value: secret("exec") }] }
      : { exec_params: `${secret("exec")}\n` },
  );
  const medias = [
    { mediatypeid: hook, sendto: secret("sendto") },
    { mediatypeid: mail, sendto: ["ops@example.com"] },
  ];
  const { userid } = await lab.createUser({
    username: "vault-oncall",
    rights: { Vault: "read" },
    medias,
  });
  const opmessage = {
    default_msg: 0,
    mediatypeid: 0,
    subject: secret("subject"),
    message: `{$DSN} ${secret("message")}`,
  };
  await lab.create("action", {
    name: "Vault alerts",
    eventsource: 0,
    status: 0,
    esc_period: "1h",
    filter: { evaltype: 0, conditions: [{ conditiontype: 1, operator: 0, value: hostid }] },
    operations: [{ operationtype: 0, opmessage, opmessage_usr: [{ userid }] }],
  });

  // Collected text is what people ask for, so there only a recognisable credential is hidden.
  await lab.create("item", { hostid, name: "Last log line", key_: "line", type: 2, value_type: 4 });
  await lab.send([
    { host: "vault1", key, value: 1 },
    { host: "vault1", key: failing, value: 1 },
    { host: "vault1", key: "line", value: `login with password=${secret("history")}` },
  ]);
  const triggerid = host.triggers["Database down"];
  const eventid = await lab.problemOf(triggerid);
  await lab.until(
    async () =>
      (await lab.rpc("alert.get", { eventids: eventid })).some(({ error }) =>
        error.includes(MARKER),
      ),
    "the failed alert",
  );
  const maintenanceid = await lab.createMaintenance("Vault work", { hostids: [hostid] });
  return { hostid, itemid, ruleid, triggerid, eventid, maintenanceid, mediatypeid: hook };
}
