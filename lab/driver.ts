export type Seed = "small" | "large" | "huge";

/** Where a lab lives. `port` is the first of the ports that it holds. */
export interface Site {
  name: string;
  version: string;
  seed?: Seed;
  folder: string;
  port: number;
}

export const PORTS_PER_LAB = 4;

export const portsOf = ({
  port,
}: Site): Record<"web" | "trapper" | "agent" | "closed", number> => ({
  web: port,
  trapper: port + 1,
  agent: port + 2,
  closed: port + 3,
});

export const isBig = ({ seed }: Site): boolean => seed === "large" || seed === "huge";

/** The server's settings: few idle processes, and caches that fit the estate. */
export function serverSettings(site: Site): Record<string, string | number> {
  const { version, seed } = site;
  const big = isBig(site);
  const incrementalSync = version !== "6.0";
  return {
    CacheSize: seed === "huge" ? "2G" : big ? "512M" : "32M",
    ValueCacheSize: big ? "128M" : "8M",
    TrendCacheSize: big ? "64M" : "4M",
    // 6.0 reads its whole configuration at every sync.
    CacheUpdateFrequency: big ? (incrementalSync ? 60 : 3600) : incrementalSync ? 2 : 5,
    HousekeepingFrequency: 0,
    UnreachablePeriod: 1,
    UnreachableDelay: 1,
    StartDBSyncers: 1,
    StartPollers: 1,
    // With two, 7.0 can process the values of consecutive requests out of order.
    StartTrappers: 1,
    StartPreprocessors: 1,
    StartAlerters: 1,
    StartLLDProcessors: 1,
    StartHistoryPollers: 1,
    // Without these, the stock configuration and a careless test cannot reach out to a network.
    StartDiscoverers: 0,
    StartHTTPPollers: 0,
    StartPingers: 0,
    StartProxyPollers: 0,
    StartODBCPollers: 0,
    ...(version >= "7.0" && {
      StartSNMPPollers: 0,
      StartHTTPAgentPollers: 0,
      StartBrowserPollers: 0,
    }),
  };
}

/** One way of running the processes of a lab. */
export interface Driver {
  /** Fetches and caches whatever this version needs. */
  prepare(version: string): Promise<void>;
  /** Starts everything except the Zabbix server, so that a seed can fill the database first. */
  start(site: Site): Promise<void>;
  isRunning(site: Site): Promise<boolean>;
  stop(site: Site): Promise<void>;
  restartServer(site: Site): Promise<void>;
  restartWeb(site: Site): Promise<void>;
  psql(site: Site, flags: string[], input: string): Promise<string>;
  /** Sends a runtime control command, such as `config_cache_reload`. */
  control(site: Site, command: string): Promise<void>;
  /** Text that holds the process title of the server's configuration syncer. */
  syncerTitle(site: Site): Promise<string>;
  /** The agent's address as the server sees it; no name means 127.0.0.1. */
  agentAddress(site: Site): { dns: string; port: number };
}
