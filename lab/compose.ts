import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  collectorSettings,
  type Driver,
  PROXY_NAME,
  portsOf,
  type Settings,
  type Site,
  serverSettings,
} from "./driver.ts";
import { run, until } from "./system.ts";

export const dockerAnswers = (): boolean =>
  Bun.which("docker") !== null &&
  [["compose", "version"], ["info"]].every(
    (args) => Bun.spawnSync(["docker", ...args], { timeout: 15_000 }).success,
  );

function dockerCompose(site: Site, args: string[], input?: string): Promise<string> {
  const { web, trapper } = portsOf(site);
  const variables = {
    LAB_FOLDER: site.folder,
    LAB_WEB_PORT: `${web}`,
    LAB_TRAPPER_PORT: `${trapper}`,
  };
  const project = ["-f", join(import.meta.dir, "compose.yaml"), "-p", `zabbix-ai-lab-${site.port}`];
  const env = { ...process.env, ...variables, ZABBIX_VERSION: site.version };
  return run(["docker", "compose", ...project, ...args], { input, env });
}

const envFile = (settings: Settings): string =>
  Object.entries(settings)
    .map(([name, value]) => `ZBX_${name.toUpperCase()}=${value}\n`)
    .join("");

const inServer = (site: Site, ...command: string[]): Promise<string> =>
  dockerCompose(site, ["exec", "-T", "server", ...command]);

const serverIsUp = (site: Site): Promise<boolean> =>
  until(
    async () => /trapper #1/.test(await inServer(site, "ps", "-o", "args")),
    "the Zabbix server",
    600_000,
  );

/** Runs a lab in containers, from Zabbix's official images. */
export const compose: Driver = {
  // Compose pulls what it lacks as the lab starts.
  async prepare(version) {
    console.error(`lab: using Docker, with the images of PostgreSQL 15 and Zabbix ${version}.`);
  },

  async start(site) {
    const proxy = { ...collectorSettings(site), Hostname: PROXY_NAME };
    writeFileSync(join(site.folder, "server.env"), envFile(serverSettings(site)));
    writeFileSync(join(site.folder, "proxy.env"), envFile(proxy));
    await dockerCompose(site, ["up", "--detach"]);
    // The server's image creates the schema, so it has to run once.
    await serverIsUp(site);
    await dockerCompose(site, ["stop", "server"]);
  },

  isRunning: async (site) =>
    /^server$/m.test(await dockerCompose(site, ["ps", "--services", "--status", "running"])),

  async stop(site) {
    await dockerCompose(site, ["--profile", "*", "down", "--volumes", "--timeout", "1"]);
  },

  async startDaemon(site, daemon) {
    if (daemon === "snmp") throw new Error("Only the Debian driver has an SNMP agent.");
    await dockerCompose(site, ["up", "--detach", "--no-deps", "--no-recreate", daemon]);
    if (daemon === "server") await serverIsUp(site);
  },

  async stopDaemon(site, daemon, signal) {
    await dockerCompose(site, [signal === "SIGKILL" ? "kill" : "stop", daemon]);
  },

  async stopDatabase(site) {
    await dockerCompose(site, ["stop", "database"]);
  },

  async restartWeb(site) {
    await dockerCompose(site, ["restart", "web"]);
  },

  psql: (site, flags, input) =>
    dockerCompose(
      site,
      ["exec", "-T", "database", "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-U", "zabbix", ...flags],
      input,
    ),

  async control(site, command) {
    await inServer(site, "zabbix_server", "-R", command);
  },

  syncerTitle: (site) => inServer(site, "ps", "-o", "args"),

  addressOf: (_, target) => ({ dns: target, port: { agent: 10050, snmp: 161, web: 8080 }[target] }),
};
