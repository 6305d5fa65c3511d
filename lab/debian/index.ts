import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Daemon, type Driver, isBig, portsOf, type Site } from "../driver.ts";
import { run } from "../system.ts";
import { configFiles } from "./config.ts";
import { databaseFor, pristineDatabase, psql, saveImage, startDatabase } from "./database.ts";
import { fetchPackages, TOOLS, zabbixRoot } from "./packages.ts";
import {
  awaitLog,
  cpuOfChildren,
  cpuOfEndedChildren,
  end,
  handOver,
  launch,
  runAsLab,
  runningPid,
} from "./processes.ts";

const ZABBIX_PROGRAMS = { server: "zabbix_server", proxy: "zabbix_proxy", agent: "zabbix_agentd" };

/** What each daemon logs once it is at work. */
const READY: Record<Daemon, RegExp> = {
  server: /started \[trapper #1\]/,
  proxy: /received configuration data from server/,
  agent: /started \[listener #1\]/,
  snmp: /NET-SNMP version/,
};

function commandOf({ version, folder }: Site, daemon: Daemon): string[] {
  const config = ["-c", join(folder, `${daemon}.conf`)];
  if (daemon !== "snmp") {
    return [join(zabbixRoot(version), "usr/sbin", ZABBIX_PROGRAMS[daemon]), ...config];
  }
  const alone = ["-C", "-m", "", "-I", "-smux", `--persistentDir=${folder}/snmp`];
  return [join(TOOLS, "usr/sbin/snmpd"), "-Lo", ...alone, ...config];
}

async function startDaemon(site: Site, daemon: Daemon): Promise<void> {
  if (runningPid(site.folder, daemon)) return;
  launch(site.folder, daemon, [...commandOf(site, daemon), "-f"]);
  await awaitLog(site.folder, daemon, READY[daemon]);
}

function startWeb({ folder }: Site): void {
  const php = ["-F", "-n", "-c", join(folder, "php.ini"), "-y", join(folder, "php-fpm.conf")];
  launch(folder, "php", [join(TOOLS, "usr/sbin/php-fpm8.2"), ...php]);
  const nginx = ["-e", "stderr", "-c", join(folder, "nginx.conf")];
  launch(folder, "nginx", [join(TOOLS, "usr/sbin/nginx"), ...nginx]);
}

/** Runs a lab as plain processes, from Debian's packages. */
export const debian: Driver = {
  async prepare(version) {
    await fetchPackages(version);
    await pristineDatabase({ version });
  },

  async start(site) {
    const { folder } = site;
    await run(["cp", "-a", "--reflink=auto", await databaseFor(site), join(folder, "db")]);
    for (const [name, text] of Object.entries(configFiles(site))) {
      writeFileSync(join(folder, name), text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
    }
    await handOver(folder);
    startWeb(site);
    await Promise.all([startDaemon(site, "agent"), startDatabase(folder, isBig(site))]);
  },

  isRunning: async ({ folder }) =>
    ["database", "server", "php", "nginx"].every((name) => runningPid(folder, name)),

  async stop({ folder }) {
    const processes = ["nginx", "php", ...Object.keys(READY)];
    await Promise.all(processes.map((name) => end(folder, name, "SIGKILL")));
    // Unlike SIGKILL, this lets PostgreSQL give back its shared memory.
    await end(folder, "database", "SIGQUIT");
  },

  startDaemon,

  stopDatabase: ({ folder }) => end(folder, "database", "SIGQUIT"),

  saveImage,

  // PHP's connections end with each request, whereas the server's last.
  cpuUsed: ({ folder }) => ({
    php: cpuOfChildren(folder, "php"),
    database: cpuOfEndedChildren(folder, "database"),
  }),

  stopDaemon: ({ folder }, daemon, signal) => end(folder, daemon, signal),

  async restartWeb(site) {
    await Promise.all(["nginx", "php"].map((name) => end(site.folder, name, "SIGTERM")));
    startWeb(site);
  },

  psql: ({ folder }, flags, input) => psql(folder, flags, input),

  async control(site, command) {
    await runAsLab([...commandOf(site, "server"), "-R", command]);
  },

  async syncerTitle({ folder }) {
    const log = readFileSync(join(folder, "server.log"), "utf8");
    const pid = log.match(/(\d+):.*started \[configuration syncer #/)?.[1];
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  },

  addressOf: (site, target) => ({
    dns: "",
    port: portsOf(site)[target === "web" ? "web" : "agent"],
  }),
};
