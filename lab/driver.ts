export type Seed = "small" | "demo" | "large" | "huge" | "fleet";

/** What a lab is started with. */
export interface LabOptions {
  seed?: Seed;
  /** Every official template, in place of the few in templates.ts. */
  allTemplates?: boolean;
  /** Also polls SNMP, HTTP and ICMP items and runs web scenarios. */
  pollers?: boolean;
  /** PHP keeps its database connections. A stock Zabbix spends most of a small request on one. */
  keepsConnections?: boolean;
}

/** Where a lab lives. `port` is the first of the ports that it holds. */
export interface Site extends LabOptions {
  name: string;
  version: string;
  folder: string;
  port: number;
  /** The name of a saved database to start from, if the driver has it. */
  image?: string;
}

/** The processes that a test may stop and start. `snmp` is an SNMP agent. */
export type Daemon = "server" | "agent" | "proxy" | "snmp";

export const PORTS_PER_LAB = 4;

/** The name under which the lab's proxy reports to the server. */
export const PROXY_NAME = "lab-proxy";

/** The proxy's trapper has the port of the server's, on this address. */
export const PROXY_ADDRESS = "127.0.0.2";

/** The SNMP agent has the agent's port, on UDP. */
export const portsOf = ({
  port,
}: Site): Record<"web" | "trapper" | "agent" | "closed", number> => ({
  web: port,
  trapper: port + 1,
  agent: port + 2,
  closed: port + 3,
});

export const isBig = ({ seed }: Site): boolean =>
  seed === "large" || seed === "huge" || seed === "fleet";

export type Settings = Record<string, string | number>;

/** What the server and the proxy have in common: as few processes as will do. */
export function collectorSettings({ version, pollers }: Site): Settings {
  const optional = pollers ? 1 : 0;
  return {
    HousekeepingFrequency: 0,
    UnreachablePeriod: 1,
    UnreachableDelay: 1,
    StartDBSyncers: 1,
    StartPollers: 1,
    // With two, 7.0 can process the values of consecutive requests out of order.
    StartTrappers: 1,
    StartPreprocessors: 1,
    StartDiscoverers: 0,
    StartODBCPollers: 0,
    StartHTTPPollers: optional,
    StartPingers: optional,
    ...(version >= "7.0" && {
      StartSNMPPollers: optional,
      StartHTTPAgentPollers: optional,
      StartBrowserPollers: 0,
    }),
  };
}

function syncSeconds(site: Site): number {
  // 6.0 reads its whole configuration at every sync.
  if (site.version === "6.0") return isBig(site) ? 3600 : 5;
  return isBig(site) ? 60 : 2;
}

function cacheSizes(site: Site): Settings {
  if (!isBig(site)) return { CacheSize: "64M", ValueCacheSize: "8M", TrendCacheSize: "4M" };
  const CacheSize = site.seed === "large" ? "512M" : "2G";
  return { CacheSize, ValueCacheSize: "128M", TrendCacheSize: "64M" };
}

export const serverSettings = (site: Site): Settings => ({
  ...collectorSettings(site),
  ...cacheSizes(site),
  CacheUpdateFrequency: syncSeconds(site),
  StartAlerters: 1,
  StartLLDProcessors: 1,
  StartHistoryPollers: 1,
  StartProxyPollers: 0,
});

/** Milliseconds of processor time, of PHP and of its database connections. */
export type CpuUsed = Record<"php" | "database", number>;

/** One way of running the processes of a lab. */
export interface Driver {
  /** Fetches and caches whatever this version needs. */
  prepare(version: string): Promise<void>;
  /** Starts the database, the web server and the agent. A seed fills the database meanwhile. */
  start(site: Site): Promise<void>;
  isRunning(site: Site): Promise<boolean>;
  stop(site: Site): Promise<void>;
  /** Returns once it is at work. One that is running is left alone. */
  startDaemon(site: Site, daemon: Daemon): Promise<void>;
  stopDaemon(site: Site, daemon: Daemon, signal: "SIGTERM" | "SIGKILL"): Promise<void>;
  stopDatabase(site: Site): Promise<void>;
  /** Saves the database as the site's `image`. The server must be stopped. */
  saveImage?(site: Site): Promise<void>;
  cpuUsed?(site: Site): CpuUsed;
  restartWeb(site: Site): Promise<void>;
  psql(site: Site, flags: string[], input: string): Promise<string>;
  /** Sends the server a runtime control command, such as `config_cache_reload`. */
  control(site: Site, command: string): Promise<void>;
  /** Text that holds the process title of the server's configuration syncer. */
  syncerTitle(site: Site): Promise<string>;
  /** Where the server finds the agents and the web server; no name means 127.0.0.1. */
  addressOf(site: Site, target: "agent" | "snmp" | "web"): { dns: string; port: number };
}
