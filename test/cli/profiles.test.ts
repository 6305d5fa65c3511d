import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eachLab } from "../support/lab.ts";
import { product, variables } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

function configured(text, files = {}) {
  const user = product();
  mkdirSync(user.configDir);
  for (const [name, content] of Object.entries({ "config.toml": text, ...files }))
    writeFileSync(join(user.configDir, name), content);
  return { ...user, config: () => readFileSync(join(user.configDir, "config.toml"), "utf8") };
}

const PROFILE = '[profiles.prod]\nurl = "https://zabbix.example.com"\n';

test.each([
  ["alow_write = false", "unknown key 'alow_write'"],
  [`${PROFILE}allow_writes = false`, "unknown key 'allow_writes'"],
  ['allow_write = "false"', "must be true or false"],
  [`${PROFILE}scopes = ["everything"]`, "must be a list of"],
  [`${PROFILE}timezone = "Mars/Olympus"`, "must be a zone name"],
  [`${PROFILE}token = "0123456789abcdef"`, "unknown key 'token'"],
  [`${PROFILE}url = 0123456789abcdef`, "is not valid TOML at line 3"],
  ["[profiles.prod]\nurl = “https://zabbix.example.com”", "is not valid TOML at line 2"],
  [Buffer.from(`\uFEFF${PROFILE}`, "utf16le"), "is not UTF-8"],
])("a faulty config.toml is refused by cause (%#)", async (text, cause) => {
  const { code, error, stdout } = await configured(text).cli("profile list");
  expect([code, error.message]).toEqual([2, expect.stringContaining(cause)]);
  expect(stdout).not.toContain("0123456789abcdef");
});

test("allow_write is the environment's, then the profile's, then the file's, and scopes follow it", async () => {
  const { data, cli } = configured(
    `allow_write = false\n${PROFILE}[profiles.open]\nurl = "https://b.example"\nallow_write = true\n[profiles.few]\nurl = "https://c.example"\nscopes = ["maintenance"]`,
  );
  const policy = async (value) =>
    (await data("profile list", { env: variables({ ALLOW_WRITE: value }) })).map(
      ({ allow_write, scopes }) => [allow_write, scopes.length],
    );
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Desktop's placeholder for a blank option
  expect(await policy("${user_config.allow_write}")).toEqual([
    [false, 0],
    [true, 3],
    [false, 1],
  ]);
  expect(await policy("false")).toEqual([
    [false, 0],
    [false, 0],
    [false, 1],
  ]);
  expect((await cli("profile list", { env: variables({ ALLOW_WRITE: "nope" }) })).code).toBe(2);
});

test("editing keeps comments, other settings and line endings", async () => {
  const lines = [
    "# mine",
    'active_profile = "prod" # usual',
    "",
    "[profiles.prod]",
    'url = "https://a.example" # Рига',
    "scopes = [",
    '  "maintenance",',
    "]",
    "",
    "# the test one",
    "[profiles.test]",
    'url = "https://b.example"',
    "",
  ];
  const { data, config } = configured(`\uFEFF${lines.join("\r\n")}`);
  await data("profile use test");
  expect((await data("profile scopes prod --add acknowledge --remove maintenance")).scopes).toEqual(
    ["acknowledge"],
  );
  expect(config()).toBe(
    lines.with(1, 'active_profile = "test" # usual').with(6, '  "acknowledge",').join("\r\n"),
  );
  await data("profile scopes prod --remove acknowledge");
  expect((await data("profile show prod")).scopes).toEqual([]);
  await data("profile delete prod");
  expect(config()).toContain("# the test one\r\n[profiles.test]");
  expect(await data("profile list")).toMatchObject([{ name: "test", active: true }]);
});

test.each([
  'profiles = { prod = { url = "https://a.example" } } # mine\n',
  '# mine\nprofiles.prod.url = "https://a.example"\n',
  '[profiles] # mine\nprod = { url = "https://a.example" }\n',
])("inline tables and dotted keys can be edited: %j", async (text) => {
  const { data, config } = configured(text);
  await data("profile scopes prod --remove maintenance");
  expect((await data("profile show prod")).scopes).toEqual(["acknowledge", "configuration"]);
  expect(config()).toContain("# mine");
});

test("edits made at once all hold", async () => {
  const names = ["a", "b", "c", "d"];
  const { data } = configured(names.map((name) => PROFILE.replace("prod", name)).join(""));
  const removals = names.flatMap((name) =>
    ["maintenance", "acknowledge"].map((scope) => data(`profile scopes ${name} --remove ${scope}`)),
  );
  await Promise.all(removals);
  for (const { scopes } of await data("profile list")) expect(scopes).toEqual(["configuration"]);
});

test("a DER certificate is named as such", async () => {
  const der = Buffer.from([0x30, 0x82, 0x03, 0xff, 0xa0]);
  const { cli } = configured(`${PROFILE}ca_file = "ca.der"\n`, { "ca.der": der });
  const { error } = await cli("problems list", { env: variables({ TOKEN: "a".repeat(64) }) });
  expect(error.message).toContain("is not in PEM format");
  expect(error.suggestion).toContain("DER");
});

eachLab("profiles", { versions: ["7.0"] }, (lab) => {
  const login = (user, flags = "", token = lab.token) =>
    user.cli(`login --url ${lab.url}/zabbix.php?action=dashboard.view --token-stdin ${flags}`, {
      stdin: `${token}\n`,
    });

  test("login verifies, stores privately, and logout removes the token", async () => {
    const user = product();
    expect((await login(user, "", "f".repeat(64))).code).toBe(3);
    expect(await user.data("profile list")).toEqual([]);
    expect((await login(user, "--scopes maintenance")).data).toMatchObject({
      profile: "default",
      url: lab.url,
      user: "Admin",
      scopes: ["maintenance"],
    });
    const mode = (name) => statSync(join(user.configDir, name)).mode & 0o777;
    expect([".", "config.toml", "credentials.toml"].map(mode)).toEqual([0o700, 0o600, 0o600]);
    expect(readFileSync(join(user.configDir, "config.toml"), "utf8")).not.toContain(lab.token);
    expect(await user.data("auth status")).toMatchObject({ role: "super_admin", visible_hosts: 1 });
    expect(await user.data("logout")).toEqual({ profile: "default", token_removed: true });
    expect((await user.cli("host list")).code).toBe(3);
  });

  test("six logins at once all hold", async () => {
    const user = product();
    const names = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(names.map((name) => login(user, `--profile ${name}`)));
    for (const name of names)
      expect((await user.data(`auth status --profile ${name}`)).user).toBe("Admin");
    expect(statSync(user.stateDir).isDirectory()).toBe(true);
    expect(readFileSync(join(user.configDir, "config.toml"), "utf8")).toContain(
      "\n\n[profiles.f]\nurl = ",
    );
  });

  test("at a terminal, login asks for what it needs and hides the token", async () => {
    const user = product();
    const { code, text } = await user.terminal("login", {
      answers: [
        ["Zabbix URL", `${lab.url}\r`],
        ["API token", `${lab.token}\r`],
        ["May agents", "\r"],
      ],
    });
    expect([code, text.includes(lab.token)]).toEqual([0, false]);
    expect(await user.data("profile show")).toMatchObject({
      allow_write: false,
      scopes: ["maintenance", "acknowledge", "configuration"],
    });
  });

  test("a stored token goes only to the URL that it was stored for", async () => {
    const user = product();
    await login(user);
    await using elsewhere = await startProxy(lab);
    expect(
      (await user.cli("host list", { env: variables({ URL: elsewhere.url }) })).error.message,
    ).toContain("is not sent to");
    writeFileSync(
      join(user.configDir, "config.toml"),
      `[profiles.default]\nurl = "${elsewhere.url}"`,
    );
    expect([(await user.cli("host list")).code, elsewhere.requests]).toEqual([3, 0]);
  });

  test("pointing a profile at another server drops the old one's proxy credentials", async () => {
    const user = configured(
      `${PROFILE}insecure = true\nbasic_user = "gate"\ntimezone = "UTC"\n[profiles.prod.headers]\nX-Site = "riga"\n`,
    );
    await using proxy = await startProxy(lab, {
      onRequest: ({ headers }) =>
        headers["x-site"] || headers.authorization?.startsWith("Basic")
          ? { status: 400 }
          : undefined,
    });
    expect(
      (await user.cli(`login --url ${proxy.url} --token-stdin`, { stdin: lab.token })).code,
    ).toBe(2);
    await user.data(`login --url ${proxy.url} --token-stdin --profile prod`, { stdin: lab.token });
    expect(Bun.TOML.parse(user.config()).profiles.prod).toEqual({
      url: proxy.url,
      timezone: "UTC",
    });
  });

  test("an unusable keyring is an error, with no fallback to a file", async () => {
    const user = product({}, { DBUS_SESSION_BUS_ADDRESS: "unix:path=/nonexistent" });
    expect((await login(user, "--store keyring")).error.message).toContain("keyring");
    expect(await Bun.file(join(user.configDir, "credentials.toml")).exists()).toBe(false);
  });

  test("token files work as people save and mount them", async () => {
    const { cli, configDir } = configured(
      `[profiles.prod]\nurl = " ${lab.url}/ "\ntoken_file = "token"`,
    );
    const file = join(configDir, "token");
    for (const text of [lab.token, `\uFEFF${lab.token}\r\n`, `  "${lab.token}"  \n\n`]) {
      writeFileSync(file, text);
      expect((await cli("host list")).code).toBe(0);
    }
    chmodSync(file, 0o444);
    symlinkSync(file, `${file}.link`);
    expect(
      (await cli("auth status", { env: variables({ TOKEN_FILE: `${file}.link` }) })).data
        .token_source,
    ).toBe(`${file}.link`);
    for (const [text, cause] of [
      ["", "is empty"],
      [`TOKEN ${lab.token}`, "not a Zabbix API token"],
      [Buffer.from(`\uFEFF${lab.token}`, "utf16le"), "not UTF-8"],
    ]) {
      writeFileSync(`${file}.bad`, text);
      const { error, stdout } = await cli("host list", {
        env: variables({ TOKEN_FILE: `${file}.bad` }),
      });
      expect([error.message, stdout.includes(lab.token)]).toEqual([
        expect.stringContaining(cause),
        false,
      ]);
    }
  });

  test("the token appears in no output, even when Zabbix echoes it", async () => {
    await using proxy = await startProxy(lab, {
      onCall: ({ method }) =>
        method === "host.get"
          ? { error: { code: -1, message: "", data: `bad ${lab.token}` } }
          : undefined,
    });
    const { stdout, stderr } = await product({ url: proxy.url, token: lab.token }).cli(
      "host list --debug",
      {
        env: { BUN_CONFIG_VERBOSE_FETCH: "curl" },
      },
    );
    expect(stderr).toContain("host.get");
    expect(stdout).toContain("bad ***");
    expect(stdout + stderr).not.toContain(lab.token.slice(0, 16));
  });

  test("a running server picks up a replaced token", async () => {
    const { mcp, configDir } = configured(
      `[profiles.prod]\nurl = "${lab.url}"\ntoken_file = "token"`,
      {
        token: "f".repeat(64),
      },
    );
    await using server = await mcp();
    expect((await server.call("zabbix_hosts")).error.code).toBe("AUTHENTICATION_FAILED");
    writeFileSync(join(configDir, "token"), lab.token);
    expect((await server.call("zabbix_hosts")).ok).toBe(true);
  });
});
