import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Driver, isBig, portsOf, type Site } from "../driver.ts";
import { run } from "../system.ts";
import { configFiles } from "./config.ts";
import { pristineDatabase, psql, startDatabase } from "./database.ts";
import { fetchPackages, TOOLS, zabbixRoot } from "./packages.ts";
import { awaitLog, end, handOver, launch, runAsLab, runningPid } from "./processes.ts";

const zabbixCommand = ({ version, folder }: Site, daemon: "server" | "agent"): string[] => [
  join(zabbixRoot(version), "usr/sbin", daemon === "agent" ? "zabbix_agentd" : "zabbix_server"),
  ...["-c", join(folder, `${daemon}.conf`)],
];

function startWeb({ folder }: Site): void {
  const php = ["-F", "-n", "-c", join(folder, "php.ini"), "-y", join(folder, "php-fpm.conf")];
  launch(folder, "php", [join(TOOLS, "usr/sbin/php-fpm8.2"), ...php]);
  launch(folder, "nginx", [
    join(TOOLS, "usr/sbin/nginx"),
    "-e",
    "stderr",
    "-c",
    join(folder, "nginx.conf"),
  ]);
}

/** Runs a lab as plain processes, from Debian 12's packages. */
export const debian: Driver = {
  async prepare(version) {
    await fetchPackages(version);
    await pristineDatabase(version);
  },

  async start(site) {
    const { folder } = site;
    await run([
      "cp",
      "-a",
      "--reflink=auto",
      await pristineDatabase(site.version),
      join(folder, "db"),
    ]);
    for (const [name, text] of Object.entries(configFiles(site)))
      writeFileSync(join(folder, name), text);
    await handOver(folder);
    startWeb(site);
    launch(folder, "agent", [...zabbixCommand(site, "agent"), "-f"]);
    await startDatabase(folder, isBig(site));
  },

  isRunning: async ({ folder }) =>
    ["database", "server", "php", "nginx"].every((name) => runningPid(folder, name)),

  async stop({ folder }) {
    await Promise.all(
      ["nginx", "php", "agent", "server"].map((name) => end(folder, name, "SIGKILL")),
    );
    // Unlike SIGKILL, this lets PostgreSQL give back its shared memory.
    await end(folder, "database", "SIGQUIT");
  },

  async restartServer(site) {
    await end(site.folder, "server", "SIGTERM");
    launch(site.folder, "server", [...zabbixCommand(site, "server"), "-f"]);
    await awaitLog(site.folder, "server", /started \[trapper #1\]/);
  },

  async restartWeb(site) {
    await Promise.all(["nginx", "php"].map((name) => end(site.folder, name, "SIGTERM")));
    startWeb(site);
  },

  psql: ({ folder }, flags, input) => psql(folder, flags, input),

  async control(site, command) {
    await runAsLab([...zabbixCommand(site, "server"), "-R", command]);
  },

  async syncerTitle({ folder }) {
    const pid = readFileSync(join(folder, "server.log"), "utf8").match(
      /(\d+):.*started \[configuration syncer/,
    )?.[1];
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  },

  agentAddress: (site) => ({ dns: "", port: portsOf(site).agent }),
};
