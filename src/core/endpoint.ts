/** How to reach one Zabbix. */
export interface Endpoint {
  /** The web UI's address, without a trailing slash. */
  url: string;
  timeoutSeconds: number;
  /** For a proxy in front of Zabbix, with lower-case names. May hold `authorization`. */
  headers: Record<string, string>;
  tls: { ca?: string; cert?: string; key?: string; insecure?: boolean };
  /** The variable that sends requests through an outgoing proxy, if one does. */
  proxyVariable?: string;
}
