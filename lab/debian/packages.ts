import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { LAB_HOME, labFolder, run, withLock } from "../system.ts";

export const SUITES: Record<string, string> = { "7.0": "bookworm-backports", "6.0": "bookworm" };

const ZABBIX = ["zabbix-server-pgsql", "zabbix-agent", "zabbix-frontend-php"];
const PHP = ["fpm", "common", "opcache", "bcmath", "mbstring", "xml", "pgsql"].map(
  (part) => `php8.2-${part}`,
);
const PROGRAMS = ["postgresql-15", "postgresql-client-15", "nginx", "nginx-common", ...PHP];
const ZABBIX_LIBRARIES = [
  ...["", "-core", "-extra", "-pthreads"].map((part) => `libevent${part}-2.1-7`),
  ...[
    "libodbc2",
    "libopenipmi0",
    "libsnmp40",
    "libssh2-1",
    "libmodbus5",
    "libcurl3-gnutls",
    "libcurl4",
  ],
];

/** Packages are unpacked here and never installed: no root, no system services, and both versions side by side. */
export const TOOLS: string = join(LAB_HOME, "packages", "tools");
export const zabbixRoot = (version: string): string =>
  join(LAB_HOME, "packages", `zabbix-${version}`);

export const isDebian12 = (): boolean =>
  existsSync("/etc/os-release") &&
  /^VERSION_CODENAME=bookworm$/m.test(readFileSync("/etc/os-release", "utf8"));

type Apt = (...args: string[]) => Promise<string>;

/** An apt-get with its own lists and cache, which downloads into `folder/archives`. */
async function privateApt(folder: string, source?: string): Promise<Apt> {
  const archives = join(folder, "archives");
  for (const part of ["lists", "archives"])
    mkdirSync(join(folder, part, "partial"), { recursive: true });
  const settings = [
    `Dir::State::Lists=${folder}/lists`,
    `Dir::Cache=${folder}`,
    "Debug::NoLocking=1",
  ];
  if (source) {
    writeFileSync(join(folder, "sources.list"), source);
    settings.push(`Dir::Etc::SourceList=${folder}/sources.list`, "Dir::Etc::SourceParts=/dev/null");
  }
  const options = settings.flatMap((setting) => ["-o", setting]);
  const apt: Apt = (...args) => run(["apt-get", "-qq", ...options, ...args], { cwd: archives });
  await apt("update");
  return apt;
}

/** Runs `download` and unpacks the packages that it left in `scratch/archives`. `target` appears whole or not at all. */
async function unpackOnce(
  target: string,
  download: (scratch: string) => Promise<unknown>,
): Promise<void> {
  if (existsSync(target)) return;
  const scratch = `${target}.partial`;
  rmSync(scratch, { recursive: true, force: true });
  await download(scratch);
  for (const file of readdirSync(join(scratch, "archives")).filter((name) =>
    name.endsWith(".deb"),
  )) {
    await run(["dpkg-deb", "-x", join(scratch, "archives", file), join(scratch, "root")]);
  }
  // Debian fixes the frontend's configuration at a path in /etc; each lab names its own in the request.
  const loader = join(scratch, "root/usr/share/zabbix/include/classes/core/ZBase.php");
  if (existsSync(loader)) {
    const source = readFileSync(loader, "utf8");
    writeFileSync(
      loader,
      source.replace(/(?<=\$configFile = ).*CONFIG_FILE_PATH;/, "$$_SERVER['ZABBIX_CONF'];"),
    );
  }
  renameSync(join(scratch, "root"), target);
  rmSync(scratch, { recursive: true });
}

export async function fetchPackages(version: string): Promise<void> {
  const suite = SUITES[version];
  if (!suite)
    throw new Error(
      `Debian 12 has no Zabbix ${version}. Use 7.0 or 6.0, or ZABBIX_LAB_DRIVER=compose.`,
    );
  const mirrorFile = join(labFolder("packages"), "mirror");
  await withLock("packages", async () => {
    await unpackOnce(TOOLS, async (scratch) => {
      console.error(
        `lab: downloading ${PROGRAMS.join(", ")} and the libraries that this system lacks.`,
      );
      console.error(`lab: they are unpacked in ${LAB_HOME}; nothing is installed system-wide.`);
      const apt = await privateApt(scratch);
      const mirrors = await apt(
        "indextargets",
        "--format",
        "$(REPO_URI)",
        "Origin: Debian",
        "Codename: bookworm",
      );
      if (!mirrors.trim())
        throw new Error("apt reached no Debian 12 mirror. Check `apt-get update`.");
      writeFileSync(mirrorFile, mirrors.split("\n")[0] ?? "");
      await apt(
        "install",
        "--download-only",
        "--no-install-recommends",
        ...PROGRAMS,
        ...ZABBIX_LIBRARIES,
      );
      await apt("download", ...PROGRAMS);
    });
    await unpackOnce(zabbixRoot(version), async (scratch) => {
      console.error(`lab: downloading Zabbix ${version} (${ZABBIX.join(", ")}) from ${suite}.`);
      const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
      const source = `deb [signed-by=${keyring}] ${readFileSync(mirrorFile, "utf8")} ${suite} main\n`;
      await (await privateApt(scratch, source))("download", ...ZABBIX);
    });
  });
}
