import { LARGE } from "../../lab/index.ts";

export const small = ({ maintenanceid }) => ({
  "maintenance.list": { host: "staging1" },
  "maintenance.create": { hosts: ["web*"], for: "2h", start_at: "2035-01-01T00:00:00Z" },
  "maintenance.extend": { id: maintenanceid, by: "1h" },
  "maintenance.expire": { id: maintenanceid },
  "maintenance.delete": { name: "Staging rebuild" },
});

export const large = ({ maintenanceid, maintenance, host }) => ({
  "maintenance.list": { host },
  "maintenance.create": { hosts: [`${LARGE.hostFragment}*`], for: "2h" },
  "maintenance.extend": { id: maintenanceid, by: "1h" },
  "maintenance.expire": { id: maintenanceid },
  // An undo brings it back with another id.
  "maintenance.delete": { name: maintenance },
});
