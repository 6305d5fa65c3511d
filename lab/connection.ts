import { join } from "node:path";
import { paramsFor, releaseOf, resultFrom } from "../src/zabbix/client/versions.ts";
import {
  type CpuUsed,
  type Daemon,
  type Driver,
  PROXY_ADDRESS,
  portsOf,
  type Site,
} from "./driver.ts";
import { until } from "./system.ts";
import { type TrapperValue, trap } from "./trapper.ts";

/** Something in front of a lab's API that makes it pass for another release series. */
export interface StandIn {
  url: string;
  version: string;
}

/** The ways into a running lab: its API, database, trapper and processes. */
export class Connection {
  /** The release series, such as "7.0". */
  readonly version: string;
  readonly url: string;
  /** The same as `url`, unless a stand-in is in front. */
  readonly frontendUrl: string;
  readonly alertScriptsPath: string;
  /** A loopback port that the lab holds and nothing listens on. */
  readonly closedPort: number;
  readonly until = until;
  /** Whether the configuration may have changed since the server last read it. */
  private changed = false;

  constructor(
    protected readonly driver: Driver,
    readonly site: Site,
    /** A Super admin's API token. */
    public token: string,
    standIn?: StandIn,
  ) {
    this.version = standIn?.version ?? site.version;
    this.frontendUrl = `http://127.0.0.1:${portsOf(site).web}`;
    this.url = standIn?.url ?? this.frontendUrl;
    this.alertScriptsPath = join(site.folder, "alertscripts");
    this.closedPort = portsOf(site).closed;
  }

  atLeast(version: string): boolean {
    return Number(this.version) >= Number(version);
  }

  /**
   * Calls the API and throws its error. A null token makes the call without one. A call in 7.0's
   * words is put in this version's, as the product does it; any other is answered untouched.
   */
  async rpc<T = unknown>(
    method: string,
    params: unknown = {},
    token: string | null = this.token,
  ): Promise<T> {
    const release = releaseOf(this.version);
    const sent = Array.isArray(params) ? params : paramsFor(release, method, params as object);
    const result = await this.rpcVerbatim(method, sent, token);
    return (Bun.deepEquals(sent, params) ? result : resultFrom(release, method, result)) as T;
  }

  /** Sends a call exactly as given. */
  async rpcVerbatim(
    method: string,
    params: unknown,
    token: string | null = this.token,
  ): Promise<unknown> {
    const auth = method === "apiinfo.version" ? null : token;
    const inHeader = this.atLeast("7.2");
    const response = await fetch(`${this.url}/api_jsonrpc.php`, {
      method: "POST",
      proxy: false,
      headers: {
        "Content-Type": "application/json",
        ...(auth && inHeader && { Authorization: `Bearer ${auth}` }),
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method,
        params,
        ...(auth && !inHeader && { auth }),
      }),
    });
    if (!method.endsWith(".get")) this.changed = true;
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status}`);
    const reply = (await response.json()) as { result: unknown; error?: { data: string } };
    if (reply.error) throw new Error(`${method}: ${reply.error.data}`);
    return reply.result;
  }

  /** Runs SQL and returns its rows, each a list of columns as text. */
  async sql(text: string): Promise<string[][]> {
    const output = await this.driver.psql(this.site, ["-At", "-F", "\x1f", "-0"], text);
    return output
      .split("\0")
      .slice(0, -1)
      .map((row) => row.split("\x1f"));
  }

  /** Hands values to the trapper, in order and once each. The server stores them a moment later. */
  async send(values: TrapperValue[], to: "server" | "proxy" = "server"): Promise<void> {
    if (this.changed) await this.reloadConfig();
    const host = to === "proxy" ? PROXY_ADDRESS : "127.0.0.1";
    const trapper = { host, port: portsOf(this.site).trapper };
    const accepted = new Set<string>();
    const batch: TrapperValue[] = [];
    const flush = async (): Promise<void> => {
      const refused = batch.length > 0 && (await trap(trapper, batch.splice(0)));
      if (refused) throw new Error(`The trapper refused ${refused} values.`);
    };
    for (const value of values) {
      const item = `${value.host}:${value.key}`;
      if (accepted.has(item)) {
        batch.push(value);
        continue;
      }
      // The trapper does not say which values it refused, so only a lone value can be retried
      // without duplicates.
      await flush();
      const attempt = async (): Promise<boolean> => {
        const refused = await trap(trapper, [value]);
        if (refused) await this.reloadConfig();
        return !refused;
      };
      await until(attempt, `the trapper to accept ${item}`, 30_000);
      accepted.add(item);
    }
    await flush();
  }

  /** Returns once the server has read every change made before the call. */
  async reloadConfig(): Promise<void> {
    this.changed = false;
    // The syncer's title holds the duration of its last sync, to the microsecond, so a new title is
    // a new sync.
    const lastSync = async (): Promise<string | undefined> =>
      (await this.driver.syncerTitle(this.site)).match(
        /synced configuration in ([\d.]+) sec, idle/,
      )?.[1];
    const before = await until(lastSync, "the configuration syncer to be idle", 600_000);
    // A refusal means that a sync has just begun, which serves as well.
    await this.driver.control(this.site, "config_cache_reload").catch((error: Error) => {
      if (!/already in progress/.test(error.message)) throw error;
    });
    await until(
      async () => ((await lastSync()) ?? before) !== before,
      "the configuration to reload",
      600_000,
    );
  }

  /**
   * Also makes the server see rows written by SQL, and start maintenances without waiting for the
   * next minute.
   */
  async restartServer(): Promise<void> {
    await this.stopDaemon("server");
    await this.startDaemon("server");
  }

  /** Returns once it is at work. One that is running is left alone. */
  startDaemon(daemon: Daemon): Promise<void> {
    return this.driver.startDaemon(this.site, daemon);
  }

  /** Stops it in good order, as an administrator would. */
  stopDaemon(daemon: Daemon): Promise<void> {
    if (daemon === "server") this.changed = false;
    return this.driver.stopDaemon(this.site, daemon, "SIGTERM");
  }

  /** For good: only the lab's own end can follow. */
  stopDatabase(): Promise<void> {
    return this.driver.stopDatabase(this.site);
  }

  /** Ends the server as a crash would: its HA node stays active in the database. */
  killServer(): Promise<void> {
    return this.driver.stopDaemon(this.site, "server", "SIGKILL");
  }

  /** What the frontend has cost so far. Zeros where the driver cannot tell. */
  cpuUsed(): CpuUsed {
    return this.driver.cpuUsed?.(this.site) ?? { php: 0, database: 0 };
  }

  /** Lets later labs with this seed start from the database as it is now, where the driver can. */
  async saveImage(): Promise<void> {
    await this.driver.saveImage?.(this.site);
  }

  async restartWeb(): Promise<void> {
    await this.driver.restartWeb(this.site);
    await until(() => this.rpc("apiinfo.version"), "the API");
  }
}
