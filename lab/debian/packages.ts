import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { LAB_HOME, run, withLock } from "../system.ts";
import { mirrorOf, privateApt, sourceList, unpackDownloads } from "./apt.ts";

const PHP_PARTS = ["fpm", "common", "opcache", "bcmath", "mbstring", "xml", "pgsql"];
const PROGRAMS = [
  ...["postgresql-15", "postgresql-client-15", "nginx", "nginx-common"],
  ...["snmpd", "patchelf"],
  ...PHP_PARTS.map((part) => `php8.2-${part}`),
];
const ZABBIX = [
  "zabbix-server-pgsql",
  "zabbix-proxy-sqlite3",
  "zabbix-agent",
  "zabbix-frontend-php",
];
const DEBIAN_12_LIBRARIES = [
  ...["", "-core", "-extra", "-pthreads"].map((part) => `libevent${part}-2.1-7`),
  ...["libodbc2", "libopenipmi0", "libsnmp40", "libssh2-1", "libmodbus5", "libsqlite3-0"],
  ...["libcurl3-gnutls", "libcurl4"],
];
const DEBIAN_13_LIBRARIES = [
  ...["-core", "-extra", "-pthreads"].map((part) => `libevent${part}-2.1-7t64`),
  ...["libodbc2", "libopenipmi0t64", "libsnmp40t64", "libssh2-1t64", "libmodbus5", "libsqlite3-0"],
  ...["libcurl3t64-gnutls", "libpq5", "libxml2", "libpcre2-8-0"],
];

interface Release {
  suites: string[];
  /** What its programs need in place of this system's libraries, which are too old for them. */
  libraries: string[];
}

const RELEASES: Record<string, Release> = {
  "7.0": { suites: ["trixie-backports", "trixie"], libraries: DEBIAN_13_LIBRARIES },
  "6.0": { suites: ["bookworm"], libraries: [] },
};

/** Named after its contents, so that checkouts which want different packages can share a home. */
const packageFolder = (name: string, contents: unknown): string =>
  join(LAB_HOME, "packages", `${name}-${Bun.hash.crc32(JSON.stringify(contents)).toString(36)}`);

/** Packages are unpacked and never installed, which needs no root and starts no service. */
export const TOOLS: string = packageFolder("tools", [PROGRAMS, DEBIAN_12_LIBRARIES]);

export const zabbixRoot = (version: string): string =>
  packageFolder(`zabbix-${version}`, [ZABBIX, RELEASES[version]]);

export const MULTIARCH = `${machine()}-linux-gnu`;

export const isDebian12 = (): boolean =>
  existsSync("/etc/os-release") &&
  /^VERSION_CODENAME=bookworm$/m.test(readFileSync("/etc/os-release", "utf8"));

/** Has `fill` make `scratch/root`, which becomes `target` whole or not at all. */
async function buildOnce(target: string, fill: (scratch: string) => Promise<void>): Promise<void> {
  if (existsSync(target)) return;
  await withLock(`packages-${Bun.hash.crc32(target)}`, async () => {
    if (existsSync(target)) return;
    const scratch = `${target}.partial`;
    rmSync(scratch, { recursive: true, force: true });
    await fill(scratch);
    renameSync(join(scratch, "root"), target);
    rmSync(scratch, { recursive: true });
  });
}

const WITH_DEPENDENCIES = ["install", "--download-only", "--no-install-recommends"];

async function fetchTools(scratch: string): Promise<void> {
  console.error("lab: downloading PostgreSQL, nginx, PHP and the libraries that they need.");
  console.error(`lab: they are unpacked in ${LAB_HOME}; nothing is installed system-wide.`);
  const apt = await privateApt(scratch);
  await apt(...WITH_DEPENDENCIES, ...PROGRAMS, ...DEBIAN_12_LIBRARIES);
  await apt("download", ...PROGRAMS);
  await unpackDownloads(scratch);
  writeFileSync(join(scratch, "root/mirror"), await mirrorOf(apt));
}

/** Debian fixes the frontend's configuration at a path in /etc; each lab names its own. */
function readConfigPathFromRequest(root: string): void {
  const loader = join(root, "usr/share/zabbix/include/classes/core/ZBase.php");
  const fixedPath = /(?<=\$config_?file = ).*CONFIG_FILE_PATH;/gi;
  const source = readFileSync(loader, "utf8");
  writeFileSync(loader, source.replace(fixedPath, "$$_SERVER['ZABBIX_CONF'];"));
}

/** Starting a program through its loader would do too, but Zabbix then loses its process titles. */
async function linkToOwnLibraries(root: string, target: string): Promise<void> {
  const libraries = join("usr/lib", MULTIARCH);
  const loader = readdirSync(join(root, libraries)).find((name) => name.startsWith("ld-linux"));
  for (const program of ["zabbix_server", "zabbix_proxy", "zabbix_agentd"]) {
    await run([
      join(TOOLS, "usr/bin/patchelf"),
      ...["--set-interpreter", join(target, libraries, String(loader))],
      ...["--force-rpath", "--set-rpath", join(target, libraries)],
      join(root, "usr/sbin", program),
    ]);
  }
}

export async function fetchPackages(version: string): Promise<void> {
  const release = RELEASES[version];
  if (!release) {
    throw new Error(`Debian has no Zabbix ${version}. Use 7.0, 6.0 or ZABBIX_LAB_DRIVER=compose.`);
  }
  const { suites, libraries } = release;
  const target = zabbixRoot(version);
  await buildOnce(TOOLS, fetchTools);
  await buildOnce(target, async (scratch) => {
    console.error(`lab: downloading Zabbix ${version} from Debian's ${suites[0]}.`);
    const mirror = readFileSync(join(TOOLS, "mirror"), "utf8");
    const apt = await privateApt(scratch, sourceList(mirror, suites));
    await apt("download", ...ZABBIX.map((name) => `${name}/${suites[0]}`));
    if (libraries.length > 0) await apt(...WITH_DEPENDENCIES, ...libraries);
    const root = await unpackDownloads(scratch);
    readConfigPathFromRequest(root);
    if (libraries.length > 0) await linkToOwnLibraries(root, target);
  });
}
