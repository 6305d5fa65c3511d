import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const [SCRIPT, SECRET_MACRO] = [21, 1];
/** What the check is given, how its error quotes that, and what may show. */
const CASES = [
  ["manager", `Access denied for "%"`, `Access denied for "***"`],
  ["48213", "Login failed with password %", "Login failed with password ***"],
  ["{$DB.PASSWORD}", "Wrong password % for this user", "Wrong password *** for this user"],
  ["{$DB.HIDDEN}", `Cannot use "%" to connect`, `Cannot use "***" to connect`],
  ["server", "Cannot connect to the server", "Cannot connect to the server"],
];

eachLab("masking-weak-secrets", { pollers: true }, (lab) => {
  const zabbix = product(lab);
  beforeAll(async () => {
    const hidden = { macro: "{$DB.HIDDEN}", value: "master", type: SECRET_MACRO };
    await lab.rpc("usermacro.createglobal", hidden);
    const { hostid } = await lab.createHost({
      host: "db1",
      groups: ["Databases"],
      macros: { "{$DB.PASSWORD}": "zabbix" },
      items: CASES.map(([value, error], index) => ({
        key: `check${index}`,
        name: `Check ${index}`,
        type: SCRIPT,
        delay: "3s",
        timeout: "3s",
        params: `throw '${error}'.replace('%', JSON.parse(value).login);`,
        parameters: [{ name: "login", value }],
      })),
    });
    await lab.reloadConfig();
    const failed = () => lab.rpc("item.get", { hostids: hostid, filter: { state: 1 } });
    await lab.until(async () => (await failed()).length === CASES.length, "the checks to fail");
  }, 120_000);

  test("a password that is a common word or a short number is struck where it is quoted", async () => {
    const query = JSON.stringify({ host: "db1", output: ["error"], sortfield: "name" });
    const { result } = await zabbix.data(["api", "call", "item.get", "--params", query]);
    expect(result.map(({ error }) => error)).toEqual(
      CASES.map(([, , shown]) => `Cannot execute script: ${shown}`),
    );
  });

  test.each(["host investigate db1", "items list --host db1"])("%s shows none", async (command) => {
    const { code, stdout } = await zabbix.cli(command);
    expect(code).toBe(0);
    expect(stdout).toContain("***");
    expect(stdout).not.toMatch(/manager|48213|password zabbix|master/);
  });

  test("a macro's earlier values stay secret after it is given a harmless name", async () => {
    const macros = { "{$DOOR.PIN}": "7301", "{$DOOR.OPEN.MAX}": "15" };
    const { hostid } = await lab.createTemplate({ host: "Doors", macros });
    const idOf = async (macro) =>
      (await lab.rpc("usermacro.get", { hostids: hostid, filter: { macro } }))[0].hostmacroid;
    const [pin, limit] = await Promise.all(Object.keys(macros).map(idOf));
    const update = (own) =>
      lab.rpc("template.update", {
        templateid: hostid,
        macros: [
          { hostmacroid: pin, ...own },
          { hostmacroid: limit, value: "25" },
        ],
      });
    await update({ value: "8412" });
    await update({ macro: "{$DOOR.WAIT.MAX}", value: "30" });
    const timeline = JSON.stringify(await zabbix.data("timeline --search Doors"));
    expect(timeline).toContain('"before":"15","after":"25"');
    expect(timeline).not.toMatch(/"(7301|8412)"/);
  });

  test("an expanded expression shows no part of a secret as the macro beside it", async () => {
    const comparisons = ['="{$PIN}{$SLOT}"', '="{$PASSWORD}:{$SLOT}:{$SLOT}"', ">{$SLOT}-{$PIN}"];
    const { hostid } = await lab.createHost({
      host: "till1",
      macros: { "{$PIN}": "4321", "{$PASSWORD}": "ab:9917", "{$SLOT}": "7" },
      items: [{ key: "code" }],
      triggers: comparisons.map((comparison, index) => ({
        name: `Trigger ${index}`,
        expression: `last(//code)${comparison}`,
      })),
    });
    const query = { hostids: hostid, expandExpression: true, sortfield: "description" };
    const { result } = await zabbix.data(["api", "call", "trigger.get", JSON.stringify(query)]);
    expect(result.map(({ expression }) => expression)).toEqual([
      'last(/till1/code)="{$PIN}{$SLOT}"',
      'last(/till1/code)="{$PASSWORD}:{$SLOT}:{$SLOT}"',
      "last(/till1/code)>7-{$PIN}",
    ]);
  });
});
