// Makes a real server fail in ways that quote a secret, against a site on loopback that echoes
// whatever it is sent. Internal events are on, so each error also becomes an event's name.
import { TEMPLATES } from "../../lab/index.ts";
import { MARKER } from "./planted.ts";

const secret = (place) => `${MARKER}-${place}`;
/** A secret that nothing but its origin gives away. */
export const PLAIN_MARKER = "tangerine";
const [HTTP, SCRIPT, CALCULATED, DEPENDENT, TRAPPER] = [19, 21, 15, 18, 2];
const SECRET_MACRO = 1;

export const echoingSite = () =>
  Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      const { pathname, search } = new URL(url);
      if (pathname.startsWith("/ok")) return new Response("Nothing here");
      const page = `<pre>Cannot GET ${pathname}${search} for ${headers.get("X-Key")}</pre>`;
      return new Response(`${page} Tenant quota exhausted`, { status: 404 });
    },
  });

async function reportInternalEvents(lab, userid) {
  const opmessage = { default_msg: 0, subject: "{EVENT.NAME}", message: "{ITEM.STATE.ERROR}" };
  await lab.create("action", {
    name: "Report what fails",
    eventsource: 3,
    status: 0,
    esc_period: "1h",
    operations: [{ operationtype: 0, opmessage, opmessage_usr: [{ userid }] }],
  });
}

async function createWebhook(lab, site) {
  const mediatypeid = await lab.create("mediatype", {
    name: "Chat hook",
    type: 4,
    status: 0,
    maxattempts: 1,
    script: `var given = JSON.parse(value), request = new HttpRequest();
      request.addHeader('X-Key: ' + given.key);
      throw 'Sending failed: ' + request.get(given.url);`,
    parameters: [
      { name: "url", value: `${site}/services/${secret("hookpath")}` },
      { name: "key", value: "{$HIDDEN}" },
    ],
    message_templates: [{ eventsource: 0, recovery: 0, subject: "Problem", message: "Problem" }],
  });
  const medias = [{ mediatypeid, sendto: "#ops" }];
  const { userid } = await lab.createUser({ username: "chat", rights: { Vault: "read" }, medias });
  await lab.create("action", {
    name: "Chat alerts",
    eventsource: 0,
    status: 0,
    esc_period: "1h",
    operations: [{ operationtype: 0, opmessage: { default_msg: 1 }, opmessage_usr: [{ userid }] }],
  });
  return userid;
}

function failingItems(lab, site) {
  const header = (value) => (lab.atLeast("7.0") ? [{ name: "X-Key", value }] : { "X-Key": value });
  const polled = { delay: "3s", timeout: "3s", valueType: "text" };
  const http = (path, key) => ({ ...polled, type: HTTP, url: site + path, headers: header(key) });
  const script = (value) => ({
    ...polled,
    type: SCRIPT,
    params: "throw 'Login refused for ' + JSON.parse(value).login;",
    parameters: [{ name: "login", value }],
  });
  return [
    { key: "literal", name: "Literal path", ...http(`/v1/${secret("path")}`, PLAIN_MARKER) },
    { key: "text", name: "Text macro", ...http("/v1/{$PATH}?id={$PLAIN}", "{$INHERITED}") },
    { key: "hidden", name: "Secret macro", ...http("/v1/{$HIDDEN}", "{$HIDDEN.PLAIN}") },
    { key: "script.text", name: "Script", ...script("{$PLAIN}") },
    {
      key: "script.literal",
      name: "Literal",
      ...script("x"),
      params: `throw 'No ' + '${secret("js")}';`,
    },
    { key: "script.hidden", name: "Secret script", ...script("{$HIDDEN.PLAIN}") },
    {
      key: "sum",
      name: "Sum",
      type: CALCULATED,
      delay: "3s",
      params: `last(//db.size[${PLAIN_MARKER}])+1`,
    },
    { key: "level", name: "Level" },
  ];
}

async function createDiscovery(lab, hostid) {
  const ruleid = await lab.create("discoveryrule", {
    hostid,
    name: "Ports",
    key_: "ports",
    type: TRAPPER,
  });
  await lab.create("itemprototype", {
    hostid,
    ruleid,
    name: "Errors on port $1",
    key_: `portErrors[{#PORT},${secret("prototype")}]`,
    type: TRAPPER,
    value_type: 3,
  });
  await lab.create("triggerprototype", {
    description: "Port errors",
    expression: `last(/edge1/portErrors[{#PORT},${secret("prototype")}])>{$UNDEFINED}`,
  });
  await lab.create("discoveryrule", {
    hostid,
    name: "Tenants",
    key_: "tenants",
    type: SCRIPT,
    delay: "3s",
    timeout: "3s",
    params: "throw 'No tenants for {$PLAIN}';",
  });
}

async function createScenario(lab, hostid, site) {
  await lab.create("httptest", {
    hostid,
    name: "Portal",
    delay: "5s",
    steps: [{ name: "Home", no: 1, url: `${site}/ok/{$HIDDEN}?k={$PATH}`, required: "Welcome" }],
  });
  return lab.create("trigger", {
    description: "Portal failed: {ITEM.VALUE}",
    expression: "length(last(/edge1/web.test.error[Portal]))>0",
    priority: 4,
    opdata: "{ITEM.LASTVALUE}",
  });
}

/** An official template whose secret macro gets into an address, aimed at the echoing site. */
async function createStockHost(lab, site) {
  const { hostname, port } = new URL(site);
  const host = await lab.createHost({
    host: "stock1",
    groups: ["Vault"],
    agent: "down",
    templates: [TEMPLATES.nginxHttp],
    macros: { "{$NGINX.STUB_STATUS.HOST}": hostname, "{$NGINX.STUB_STATUS.PORT}": port },
  });
  await lab.create("usermacro", {
    hostid: host.hostid,
    macro: "{$NGINX.STUB_STATUS.PATH}",
    type: SECRET_MACRO,
    value: secret("stock"),
  });
  return host;
}

export async function plantFailures(lab, site) {
  for (const [macro, value] of [
    ["{$HIDDEN}", secret("hidden")],
    ["{$HIDDEN.PLAIN}", PLAIN_MARKER],
  ])
    await lab.rpc("usermacro.createglobal", { macro, value, type: SECRET_MACRO });
  await reportInternalEvents(lab, await createWebhook(lab, site));
  const macros = { "{$INHERITED}": secret("inherited") };
  const template = await lab.createTemplate({ host: "Edge template", macros });
  const host = await lab.createHost({
    host: "edge1",
    groups: ["Vault"],
    templates: [template.hostid],
    macros: { "{$PATH}": secret("macro"), "{$PLAIN}": PLAIN_MARKER, "{$LEVEL.MAX}": "90%" },
    items: failingItems(lab, site),
    triggers: [
      { name: "Mistyped threshold", expression: "last(//level)>{$LEVEL.MAX}" },
      { name: "Text threshold", expression: "last(//level)>{$PLAIN}" },
      { name: "Secret threshold", expression: "last(//level)>{$HIDDEN.PLAIN}" },
      { name: "Secret period", expression: "avg(//level,{$HIDDEN})>1" },
    ],
  });
  const { hostid } = host;
  const dependent = { hostid, type: DEPENDENT, value_type: 4, master_itemid: host.items.literal };
  await lab.create("item", { ...dependent, name: "Dependent", key_: "dependent" });
  await createDiscovery(lab, hostid);
  const triggerid = await createScenario(lab, hostid, site);
  const stock = await createStockHost(lab, site);

  await lab.send([
    { host: "edge1", key: "level", value: 1 },
    { host: "edge1", key: "ports", value: JSON.stringify([{ "{#PORT}": "Gi0/7" }]) },
  ]);
  await lab.checkNow(stock.hostid);
  const instance = `portErrors[Gi0/7,${secret("prototype")}]`;
  await lab.until(
    async () => (await lab.rpc("item.get", { filter: { key_: instance } })).length > 0,
    "the discovered item",
  );
  await lab.reloadConfig();
  await lab.send([{ host: "edge1", key: instance, value: 1 }]);
  const eventid = await lab.problemOf(triggerid);
  const counts = {
    [`items join item_rtdata using (itemid) where hostid = ${hostid} and state = 1`]: lab.atLeast(
      "7.0",
    )
      ? 9
      : 8,
    "triggers where state = 1": 5,
    [`alerts where eventid = ${eventid} and error like '%hookpath%'`]: 1,
  };
  for (const [rows, least] of Object.entries(counts)) {
    const enough = async () => (await lab.sql(`select count(*) from ${rows}`))[0][0] >= least;
    await lab.until(enough, `${least} ${rows}`);
  }
  return { hostid, eventid, spareTriggerid: host.triggers["Secret period"] };
}
