import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { labFolder, withLock } from "../system.ts";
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

/** An initialised database folder, built once a version, for labs to copy. */
export async function pristineDatabase(version: string): Promise<string> {
  const name = `${version}-${Bun.hash(TRIM).toString(36)}`;
  const pristine = join(labFolder("databases"), name);
  await withLock(`database-${name}`, async () => {
    if (existsSync(pristine)) return;
    console.error(`lab: creating the Zabbix ${version} database, once.`);
    const scratch = `${pristine}.partial`;
    await end(scratch, "database", "SIGQUIT");
    rmSync(scratch, { recursive: true, force: true });
    mkdirSync(scratch);
    await handOver(scratch);
    const layout = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--wal-segsize=1", "--no-sync"];
    await runAsLab([join(BIN, "initdb"), "-D", join(scratch, "db"), ...layout]);
    await startDatabase(scratch, false);
    try {
      const [schema, images, data] = ["schema", "images", "data"].map((part) => {
        const file = join(zabbixRoot(version), `usr/share/zabbix-server-pgsql/${part}.sql.gz`);
        return new TextDecoder().decode(Bun.gunzipSync(readFileSync(file)));
      });
      const skipKeyChecks = "set session_replication_role = replica;";
      await psql(scratch, [], [schema, skipKeyChecks, images, data, TRIM].join("\n"));
    } finally {
      await end(scratch, "database", "SIGINT");
    }
    // Drops the log of the import, which every lab would otherwise copy.
    await runAsLab([join(BIN, "pg_resetwal"), join(scratch, "db")]);
    renameSync(join(scratch, "db"), pristine);
    rmSync(scratch, { recursive: true });
  });
  return pristine;
}
