import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { isBig, type Site } from "../driver.ts";
import { labFolder, run, withLock } from "../system.ts";
import { TEMPLATES } from "../templates.ts";
import { TOOLS, zabbixRoot } from "./packages.ts";
import { awaitLog, end, handOver, launch, runAsLab } from "./processes.ts";

const BIN = join(TOOLS, "usr/lib/postgresql/15/bin");
const TRIM = readFileSync(join(import.meta.dir, "trim.sql"), "utf8");

export const psql = (folder: string, flags: string[], input: string): Promise<string> =>
  runAsLab(
    [join(BIN, "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-h", folder, "-U", "postgres", ...flags],
    input,
  );

/** Serves `folder/db` on a socket in `folder`, trading durability for speed. */
export async function startDatabase(folder: string, big: boolean): Promise<void> {
  const settings = {
    listen_addresses: "",
    unix_socket_directories: folder,
    shared_buffers: big ? "512MB" : "32MB",
    work_mem: big ? "32MB" : "4MB",
    dynamic_shared_memory_type: "mmap",
    max_wal_size: big ? "2GB" : "64MB",
    wal_level: "minimal",
    max_wal_senders: 0,
    fsync: "off",
    synchronous_commit: "off",
    full_page_writes: "off",
    jit: "off",
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  launch(folder, "database", [join(BIN, "postgres"), "-D", join(folder, "db"), ...flags]);
  await awaitLog(folder, "database", /ready to accept connections/);
}

const gunzip = (file: string): string =>
  new TextDecoder().decode(Bun.gunzipSync(readFileSync(file)));

/** Zabbix's own schema and data. */
function stockSql(version: string): string {
  const part = (name: string): string =>
    gunzip(join(zabbixRoot(version), `usr/share/zabbix-server-pgsql/${name}.sql.gz`));
  return [
    part("schema"),
    "set session_replication_role = replica;",
    part("images"),
    part("data"),
  ].join("\n");
}

/** Builds a database folder once: `fill` makes `scratch/db`, and `sql` is then run on it. */
async function buildDatabase(
  name: string,
  fill: (scratch: string) => Promise<unknown>,
  sql: () => string,
): Promise<string> {
  const target = join(labFolder("databases"), name);
  if (existsSync(target)) return target;
  await withLock(`database-${name}`, async () => {
    if (existsSync(target)) return;
    const scratch = `${target}.partial`;
    await end(scratch, "database", "SIGQUIT");
    rmSync(scratch, { recursive: true, force: true });
    mkdirSync(scratch);
    await handOver(scratch);
    await fill(scratch);
    await startDatabase(scratch, false);
    try {
      await psql(scratch, [], sql());
    } finally {
      await end(scratch, "database", "SIGINT");
    }
    // Drops the log of the import, which every lab would otherwise copy.
    await runAsLab([join(BIN, "pg_resetwal"), join(scratch, "db")]);
    renameSync(join(scratch, "db"), target);
    rmSync(scratch, { recursive: true });
  });
  return target;
}

function initialise(scratch: string): Promise<string> {
  const layout = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--wal-segsize=1", "--no-sync"];
  return runAsLab([join(BIN, "initdb"), "-D", join(scratch, "db"), ...layout]);
}

const imageFolder = ({ version, image }: Site): string =>
  join(labFolder("databases"), `${basename(zabbixRoot(version))}-${image}`);

/** What a lab's database starts as a copy of. */
export const databaseFor = async (site: Site): Promise<string> =>
  site.image && existsSync(imageFolder(site)) ? imageFolder(site) : pristineDatabase(site);

export async function saveImage(site: Site): Promise<void> {
  const { folder } = site;
  await end(folder, "database", "SIGINT");
  await runAsLab([join(BIN, "pg_resetwal"), join(folder, "db")]);
  await run(["cp", "-a", join(folder, "db"), join(folder, "image")]);
  if (!existsSync(imageFolder(site))) renameSync(join(folder, "image"), imageFolder(site));
  await startDatabase(folder, isBig(site));
}

/** An initialised database folder, built once, for labs to copy. */
export async function pristineDatabase({
  version,
  allTemplates,
}: Pick<Site, "version" | "allTemplates">): Promise<string> {
  const name = basename(zabbixRoot(version));
  const stock = await buildDatabase(name, initialise, () => `${stockSql(version)}\nanalyze;`);
  if (allTemplates) return stock;
  const trim = `\\set kept '${Object.values(TEMPLATES).join(",")}'\n${TRIM}`;
  const copy = (scratch: string): Promise<string> => run(["cp", "-a", stock, join(scratch, "db")]);
  return buildDatabase(`${name}-${Bun.hash.crc32(trim).toString(36)}`, copy, () => trim);
}
