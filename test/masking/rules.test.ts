import { describe, expect, test } from "bun:test";
import { maskError, quotesNothing, UNKNOWN_ORIGIN } from "../../src/domain/masking/errors.ts";
import { maskDeep } from "../../src/domain/masking/fields.ts";
import { maskItemKey, maskQueriedKeys } from "../../src/domain/masking/keys.ts";
import { maskMacro } from "../../src/domain/masking/secrets.ts";
import { maskText } from "../../src/domain/masking/text.ts";
import { cleanText } from "../../src/domain/untrusted.ts";

describe("keys", () => {
  test.each([
    "service.info[Spooler,state]",
    'jmx["java.lang:type=Memory",HeapMemoryUsage.used]',
    "proc.num[nginx,,run]",
    "system.name[sysName.0]",
    'mysql.ping["{$MYSQL.DSN}","{$MYSQL.USER}",{$PASS:"a,b"}]',
    'kube.pod["{#NAMESPACE}/{#NAME}",3]',
    'db.odbc.get[sessions,,"Driver={$DRIVER};DBQ=//{$HOST}:{$PORT}"]',
  ])("%s shows", (key_) => expect(maskItemKey({ key_ })).toBe(key_));

  test.each([
    ["service.health[monitor,orange]", "service.health[***,***]"],
    ['mysql.ping[,"a,b",[c,d],5]', "mysql.ping[,***,***,5]"],
    ['db.odbc.get[sessions,dsn,"PWD=orange;X={$A}"]', "db.odbc.get[sessions,dsn,***]"],
    ["vmware.version[https://me:orange@vc/sdk]", "vmware.version[***]"],
    ["login[{$USER}:orange]", "login[***]"],
    ["mysql.ping[tcp://db1:3306,me,orange]", "mysql.ping[tcp://db1:3306,***,***]"],
    ['proc.num[mysql,,,"-p orange"]', "proc.num[mysql,,,***]"],
    ["login[oran", "login[***]"],
  ])("%s shows as %s", (key_, shown) => expect(maskItemKey({ key_ })).toBe(shown));

  test("only what discovery filled in shows of an instance", () => {
    const itemDiscovery = { key_: "db[{#NAME},orange,plum{#NAME}]" };
    expect(maskItemKey({ key_: 'db["a,b",orange,"pluma,b"]', itemDiscovery })).toBe(
      'db["a,b",***,***]',
    );
  });

  test("a word is a label where Zabbix sends the key nowhere", () => {
    const key_ = "disk[serial_number]";
    expect(maskItemKey({ key_, type: "18" })).toBe(key_);
    expect(maskItemKey({ key_, type: "0" })).toBe("disk[***]");
    expect(maskItemKey({ key_: "disk[x9f3-k2p8]", type: "18" })).toBe("disk[***]");
  });

  test("an expression loses only the secret arguments of its keys", () => {
    const expression =
      'min(/a/vfs.fs.size[/,pused],5m)>{$MAX:"/"} or find(/b/ping[KEY],,"like","x")';
    expect(maskQueriedKeys(expression)).toBe(expression.replace("KEY", "***"));
  });
});

test.each([
  ["{$ORACLE.SESSIONS.MAX.WARN}", "80"],
  ['{$VFS.FS.PUSED.MAX.CRIT:"/var/lib/keycloak"}', "80"],
  ["{$AUTH.INTERVAL}", "80"],
  ["{$DB.PW}", "***"],
  ['{$LOGIN:"password"}', "***"],
  ["{$MAX.PASSWORD}", "***"],
  ["{$PASSWORD} {$CPU.MAX}", "***"],
])("the number in %s shows as %s", (macro, shown) => expect(maskMacro(macro, "80")).toBe(shown));

test("an object keeps its thresholds, empty fields and macro references", () => {
  const host = {
    ipmi_password: "",
    macros: [
      { macro: "{$CPU.MAX}", value: "90" },
      { macro: "{$API.TOKEN}", value: "1234" },
    ],
    interfaces: [{ details: { version: "2", community: "{$COMMUNITY}" } }],
  };
  const macros = [host.macros[0], { macro: "{$API.TOKEN}", value: "***" }];
  expect(maskDeep(host, "host")).toEqual({ ...host, macros });
});

describe("errors", () => {
  const given = (...secrets) => ({ secrets, open: [], isIncomplete: false });

  test.each([
    ["as it is", "Tenant p@ss w0rd&Orange9 locked"],
    ["in an address", "Tenant p%40ss%20w0rd%26Orange9 locked"],
    ["cut short", "Tenant Orange locked"],
    ["in lower case", "Tenant orange9 locked"],
  ])("a secret is struck %s", (_, error) => {
    expect(maskError(error, given("p@ss w0rd&Orange9"))).toBe("Tenant *** locked");
  });

  test.each(["test-secret-token", "api_key_1", "MySecret"])("%s is no familiar word", (secret) => {
    expect(maskError(`TypeError: bad ${secret}`, UNKNOWN_ORIGIN)).toBe("TypeError: bad ***");
  });

  test("a short secret does not eat into other words", () => {
    expect(maskError("ten: often stuck", given("ten"))).toBe("***: often stuck");
  });

  test("without its origin, an error keeps Zabbix's words and macros' names", () => {
    expect(maskError('Access denied for "orange-user" at {$DSN}.', UNKNOWN_ORIGIN)).toBe(
      'Access denied for "***" at {$DSN}.',
    );
  });

  test.each([
    "Unsupported item key.",
    "No media defined for user.",
    "Timeout while executing a shell script.",
    "Cannot obtain filesystem information: [2] No such file or directory",
    "Get value from agent failed: cannot connect to [[192.0.2.7]:10050]: [111] Connection refused",
  ])("%s needs no origin", (error) => expect(quotesNothing(error)).toBe(true));
});

describe("free text", () => {
  test.each([
    'password="***"',
    "password='***' next",
    "AWS_SECRET_ACCESS_KEY=***",
    "DB_PASS=***",
    "Authorization: Basic ***",
    "authorization: ***",
    "X-Api-Key: ***",
    "password: ***",
    'client_secret = "***"',
    '{"access_token": "***"}',
    '{\\"password\\":\\"***\\"}',
    "<password>***</password>",
    "mysql --password *** -h db",
    "Server=db;Pwd=***;",
    "postgres://me:***@db/app",
    "see https://example.com/a?id=7&code=***",
    "Cookie: sid=***",
    "-----BEGIN RSA PRIVATE KEY-----***-----END RSA PRIVATE KEY-----",
  ])("%s", (masked) => {
    for (const secret of ["x", "zabbix", "t@ngerine+9", "***"])
      expect(maskText(masked.replace("***", secret))).toBe(masked);
  });

  test.each([
    "Access denied (using password: YES)",
    "Password: expired",
    "password={$DB.PASSWORD}",
    "token_count=5 bypass=true pass=3",
    "Vault: Token check: rate",
    "https://zabbix.example.com/zabbix.php?action=problem.view&name=Disk",
  ])("%s stays", (text) => expect(maskText(text)).toBe(text));
});

describe("invisible characters", () => {
  test.each([0xad, 0x34f, 0x180e, 0x200d, 0x206a, 0x3164, 0xfe0f, 0xe0100, 0xe0041])(
    "code point %d is removed",
    (code) => expect(cleanText(`we${String.fromCodePoint(code)}b1`)).toBe("web1"),
  );

  test("one cannot hide a credential", () => {
    expect(cleanText("pass\u00adword=orange")).toBe("password=***");
  });

  test.each(["می\u200cخواهم", "⚠\ufe0f", "👩\u200d💻"])("%s is spelt with one", (text) => {
    expect(cleanText(text)).toBe(text);
  });
});
