import { LARGE } from "../../lab/index.ts";

export const small = () => ({
  unreachable: {},
  "host.list": { search: "web" },
  "host.get": { host: "pos-tallinn-1" },
  "host.status": { host: "staging1" },
  "host.investigate": { host: "pos-tallinn-1" },
  "host.update": { hosts: ["web1"], tags: ["team=web"], add_groups: ["Staging"] },
  "host.create": { host: "web4", address: "127.0.0.14", like: "web1" },
  "host.import": { csv: "host,groups,tags\nweb3,Web servers,\nweb1,,team=web" },
  "host.enable": { hosts: ["web1"] },
  "host.disable": { hosts: ["web2"] },
  "groups.list": {},
  "templates.list": { host: "web1" },
  "proxies.list": {},
  "services.list": {},
  "macros.list": { search: "CPU.UTIL" },
});

export const large = ({ host }) => ({
  unreachable: {},
  "host.list": {},
  "host.get": { host },
  "host.status": { host },
  "host.investigate": { host },
  "host.update": { hosts: [host], tags: ["team=web"] },
  "host.create": { host: "copy", address: "127.0.0.14", like: host },
  "host.import": { csv: `host,groups,tags\nfresh,${LARGE.group},\n${host},,team=web` },
  "host.enable": { hosts: [host] },
  "host.disable": { hosts: [host] },
  "groups.list": {},
  "templates.list": {},
  "proxies.list": {},
  "services.list": {},
  "macros.list": { host: LARGE.stockHost },
});
