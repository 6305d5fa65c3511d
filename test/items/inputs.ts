import { LARGE } from "../../lab/index.ts";

export const small = () => ({
  "items.list": { host: "web1" },
  "items.recheck": { host: "web1" },
  "items.update": { host: "web1", search: "agent.ping", interval: "5m" },
  "items.enable": { host: "db1", search: "pgsql.connections" },
  "items.disable": { host: "db1", search: "pgsql.connections" },
});

export const large = ({ host }) => ({
  "items.list": { host },
  "items.update": { host: LARGE.stockHost, search: "agent.ping", interval: "5m" },
  "items.recheck": { host: LARGE.stockHost, search: "agent.ping" },
  "items.enable": { host, search: LARGE.historyItem.key },
  "items.disable": { host, search: LARGE.historyItem.key },
});
