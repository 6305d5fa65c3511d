import { LARGE } from "../../lab/index.ts";

export const small = () => ({
  "items.recheck": { host: "web1" },
});

export const large = () => ({
  "items.recheck": { host: LARGE.stockHost, search: "agent.ping" },
});
