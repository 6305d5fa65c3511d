import { LARGE } from "../../lab/index.ts";

export const small = ({ rule }) => ({
  "discoveryrules.list": { host: "Zabbix server" },
  "discoveryrules.set_lost_resources": { host: "Zabbix server", name: rule.name, lifetime: "90d" },
});

export const large = ({ rule }) => ({
  "discoveryrules.list": { host: LARGE.stockHost },
  "discoveryrules.set_lost_resources": { host: LARGE.stockHost, name: rule.name, lifetime: "90d" },
});
