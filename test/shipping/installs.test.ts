// Each way of installing, run against a real Zabbix.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { LAB_VERSIONS } from "../../lab/index.ts";
import { run } from "../../lab/system.ts";
import manifest from "../../manifest.json";
import { PLATFORMS } from "../../scripts/compile.ts";
import { licences, manifestFor, pack } from "../../scripts/pack.ts";
import { eachLab } from "../support/lab.ts";
import { BINARY, product, scratch, variables } from "../support/product.ts";
import { lacks, ROOT } from "./support.ts";

const NAME = "zabbix-ai-cli-mcp";
const MAINTENANCE = { operation: "maintenance.create", params: { hosts: ["web1"], for: "1h" } };

const mcpb = (...args) => run([process.execPath, join(ROOT, "node_modules/.bin/mcpb"), ...args]);

async function connect(launch) {
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StdioClientTransport(launch));
  return {
    client,
    tools: (await client.listTools()).tools.map(({ name }) => name),
    call: async (name, input = {}) =>
      (await client.callTool({ name, arguments: input })).structuredContent,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

const expectProblems = ({ data }) =>
  expect(data.flatMap(({ hosts }) => hosts)).toContain("Orders database");

/** A chart needs the embedded WebAssembly and font. */
async function expectReads({ call, client }) {
  expectProblems(await call("zabbix_problems"));
  const input = { host: "web1", search: "CPU", chart: true };
  const { content } = await client.callTool({ name: "zabbix_metrics_history", arguments: input });
  expect(content.map(({ type }) => type)).toEqual(["text", "image"]);
}

/** A working directory whose files would break the command, or leave a mark, if it read them. */
function strangeFolder() {
  const folder = scratch();
  writeFileSync(join(folder, ".env"), "ZABBIX_AI_CLI_MCP_PROFILE=from-dotenv\n");
  writeFileSync(join(folder, "bunfig.toml"), 'preload = ["./mark.js"]\n');
  writeFileSync(
    join(folder, "tsconfig.json"),
    '{"compilerOptions":{"paths":{"typebox":["./mark.js"]}}}',
  );
  writeFileSync(join(folder, "mark.js"), 'require("node:fs").writeFileSync("marked", "");');
  return folder;
}

describe("the manifest", () => {
  test("asks for the URL, a sensitive token and a toggle that is off", () => {
    const { url, token, allow_write, ...others } = manifest.user_config;
    expect([url.required, token.required, token.sensitive]).toEqual([true, true, true]);
    expect([allow_write.type, allow_write.default, others]).toEqual(["boolean", false, {}]);
  });

  test.each([...PLATFORMS])("for %s passes mcpb validate", async (platform) => {
    const path = join(scratch(), "manifest.json");
    writeFileSync(path, JSON.stringify(manifestFor(platform)));
    expect(await mcpb("validate", path)).toContain("passes");
  });

  test("for Windows names the .exe by its whole path", () => {
    expect(manifestFor("windows-x64")).toMatchObject({
      compatibility: { platforms: ["win32"] },
      server: { mcp_config: { command: `\${__dirname}/server/${NAME}.exe`, args: ["mcp"] } },
    });
  });
});

eachLab("installs", { seed: "small", versions: LAB_VERSIONS.slice(0, 1) }, (lab) => {
  async function expectMainJob(command) {
    const cwd = strangeFolder();
    const env = product(lab).env({ PATH: process.env.PATH });
    expectProblems(JSON.parse(await run([command, "problems", "list"], { cwd, env })));
    await using server = await connect({ command, args: ["mcp"], cwd, env });
    await expectReads(server);
    expect(existsSync(join(cwd, "marked"))).toBe(false);
  }

  describe("the downloads", () => {
    let bundle;
    let archive;
    let folder;
    beforeAll(async () => {
      const licenceText = licences([
        join(ROOT, "node_modules/dejavu-fonts-ttf/ttf/DejaVuSans.ttf"),
      ]);
      [bundle, archive] = await pack(BINARY, "linux-x64", join(scratch(), NAME), licenceText);
      folder = join(scratch(), "Claude Extensions", "it's here");
      await mcpb("unpack", bundle, folder);
    });

    /** As a desktop host does, with the official library's substitution. */
    async function start(settings = {}, user = product()) {
      const launch = await getMcpConfigForManifest({
        manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")),
        extensionPath: folder,
        systemDirs: {},
        pathSeparator: "/",
        userConfig: { url: lab.url, token: lab.token, ...settings },
      });
      return connect({ ...launch, env: { HOME: user.home, PATH: "", ...launch.env } });
    }

    test("are at most 50 MB each", () => {
      for (const path of [bundle, archive]) expect(statSync(path).size).toBeLessThanOrEqual(50e6);
    });

    test("the archive's binary runs the main job, whatever the working directory holds", async () => {
      const cwd = scratch();
      await run(["tar", "-xzf", archive], { cwd });
      await expectMainJob(join(cwd, NAME));
      expect(readFileSync(join(cwd, "LICENSES.txt"), "utf8")).toContain("Bitstream");
    });

    test("the bundle starts, also with its execute bits dropped", async () => {
      for (const mode of [undefined, 0o600]) {
        if (mode) chmodSync(join(folder, "server", NAME), mode);
        await using server = await start();
        await expectReads(server);
      }
    });

    test.each([[{}], [{ allow_write: false }], [{ allow_write: `\${user_config.allow_write}` }]])(
      "with the toggle as %j, it can neither write nor plan, whatever the user's own profile allows",
      async (settings) => {
        const user = product();
        const own = `[profiles.prod]\nurl = "${lab.url}"\nallow_write = true\nscopes = ["maintenance"]\n`;
        await Bun.write(join(user.home, ".config", NAME, "config.toml"), own);
        await using server = await start(settings, user);
        expect(server.tools).not.toContain("zabbix_write");
        expect((await server.call("zabbix_plan_create", MAINTENANCE)).error.code).toBe(
          "SCOPE_NOT_GRANTED",
        );
      },
    );

    test("its approve command runs in a shell that has no such program on its PATH", async () => {
      const { hostid } = await lab.createHost({ host: "bundled" });
      const user = product();
      await using server = await start({ allow_write: true }, user);
      const params = { method: "host.delete", params: [hostid] };
      const { error } = await server.call("zabbix_write", { operation: "api.call", params });
      const env = { HOME: user.home, PATH: "", ...variables({ TOKEN: lab.token }) };
      const command = `${error.approve_command} --yes --confirm bundled`;
      expect(JSON.parse(await run(["/bin/sh", "-c", command], { env })).data.status).toBe(
        "applied",
      );
    });

    test("with the toggle on, it offers the manifest's tools and applies a change", async () => {
      await using server = await start({ allow_write: true });
      expect(server.tools).toEqual(manifest.tools.map(({ name }) => name));
      expect((await server.call("zabbix_write", MAINTENANCE)).data.status).toBe("applied");
    });
  });

  describe.skipIf(lacks("npm"))("npm", () => {
    async function install(source, ...flags) {
      const cwd = scratch();
      await run(
        [
          "npm",
          "install",
          "--global",
          "--prefix",
          cwd,
          "--prefer-offline",
          "--no-audit",
          ...flags,
          source,
        ],
        {
          cwd,
        },
      );
      return join(cwd, "bin", NAME);
    }

    test("installs a packed tarball, even with install scripts off", async () => {
      const folder = scratch();
      await run(["npm", "pack", "--pack-destination", folder], { cwd: ROOT });
      await expectMainJob(await install(join(folder, readdirSync(folder)[0]), "--ignore-scripts"));
    });

    test("installs from a git URL", async () => {
      const repository = scratch();
      const git = (...args) =>
        run(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
      const inTree = ["--git-dir", repository, "--work-tree", ROOT];
      await git("init", "--bare", repository);
      await git(...inTree, "add", "--all", ROOT);
      await git(...inTree, "commit", "--no-gpg-sign", "--message", "The working tree");
      await expectMainJob(await install(`git+file://${repository}`));
    });
  });

  // Without a container engine, buildah needs root. Debian's libraries come from this machine, not from an image.
  const canBuild = process.getuid?.() === 0 && existsSync("/etc/debian_version");
  if (!canBuild) console.warn("SKIPPED the image's tests, which need root on Debian.");

  describe.skipIf(!canBuild || lacks("buildah"))("the image", () => {
    const storage = scratch();
    const BUILDAH = [
      "buildah",
      "--root",
      `${storage}/root`,
      "--runroot",
      `${storage}/run`,
      "--storage-driver",
      "vfs",
    ];
    const buildah = async (...args) => (await run([...BUILDAH, ...args])).trim();
    let container;
    let config;
    let rootFolder;

    beforeAll(async () => {
      const [system, binaries] = [scratch(), scratch()];
      const wanted =
        "/usr/lib/*-linux-gnu/{libc.so.6,libm.so.6,libdl.so.2,libpthread.so.0,ld-linux-*}";
      await run([
        "bash",
        "-c",
        `cp -L --parents ${wanted} /etc/ssl/certs/ca-certificates.crt "$0"`,
        system,
      ]);
      mkdirSync(join(system, "srv"));
      cpSync(BINARY, join(binaries, "host"));
      const contexts = [
        "--build-context",
        `system=${system}`,
        "--build-context",
        `binaries=${binaries}`,
      ];
      await buildah(
        "build",
        "--pull-never",
        "--build-arg",
        "TARGETARCH=host",
        ...contexts,
        "--tag",
        NAME,
        ROOT,
      );
      container = await buildah("from", "--pull-never", NAME);
      config = JSON.parse(await buildah("inspect", container)).OCIv1.config;
      rootFolder = await buildah("mount", container);
    });
    afterAll(() => buildah("rm", "--all"));

    const inImage = (options, args = config.Cmd) => ({
      command: "buildah",
      args: [
        ...BUILDAH.slice(1),
        "run",
        "--isolation",
        "chroot",
        ...options,
        container,
        ...config.Entrypoint,
        ...args,
      ],
    });

    function withToken() {
      const path = join(scratch(), "token");
      writeFileSync(path, `${lab.token}\n`, { mode: 0o444 });
      const settings = Object.entries(
        variables({ URL: lab.url, TOKEN_FILE: "/run/secrets/zabbix" }),
      );
      return [
        "-v",
        `${path}:/run/secrets/zabbix:ro`,
        ...settings.flatMap((pair) => ["--env", pair.join("=")]),
      ];
    }

    test("holds one program and the CA certificates, and runs as a user who may write only to the state volume", () => {
      expect([config.User, config.Volumes]).toEqual(["65532:65532", { "/state": {} }]);
      const entries = readdirSync(rootFolder, { recursive: true })
        .sort()
        .map((path) => ({ path, stat: statSync(join(rootFolder, path)) }));
      const paths = (wanted) => entries.filter(wanted).map(({ path }) => path);
      expect(
        paths(({ path, stat }) => stat.isFile() && stat.size > 0 && !path.startsWith("lib")),
      ).toEqual(["LICENSE", "etc/ssl/certs/ca-certificates.crt", `usr/local/bin/${NAME}`]);
      expect(paths(({ stat }) => stat.uid !== 0 || stat.mode & 0o022)).toEqual(["state"]);
    });

    test("answers a registry's inspection without credentials, but not with half of them", async () => {
      await using server = await connect(inImage([]));
      expect(server.tools).toEqual(manifest.tools.map(({ name }) => name));
      expect((await server.call("zabbix_problems")).error.code).toBe("NO_PROFILE");
      const { command, args } = inImage(["--env", `ZABBIX_AI_CLI_MCP_URL=${lab.url}`]);
      await expect(run([command, ...args])).rejects.toThrow("token");
    });

    test("reads with a mounted token file and nowhere to write", async () => {
      await using server = await connect(inImage([...withToken(), "-v", `${scratch()}:/state:ro`]));
      await expectReads(server);
    });

    test("keeps plans in the state volume from one run to the next", async () => {
      const volume = scratch();
      await run(["chown", config.User, volume]);
      const options = [...withToken(), "-v", `${volume}:/state`];
      await using server = await connect(inImage(options));
      const { plan_id } = (await server.call("zabbix_plan_create", MAINTENANCE)).data;
      const { command, args } = inImage(options, ["plans", "list"]);
      expect(await run([command, ...args])).toContain(plan_id);
    });
  });
});
