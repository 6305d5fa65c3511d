import { LARGE } from "../../lab/index.ts";

export const small = ({ trigger }) => ({
  "triggers.list": { host: "web2" },
  "triggers.enable": { id: trigger },
  "triggers.disable": { id: trigger },
  "thresholds.set": { host: "web1", macro: "{$CPU.UTIL.MAX}", value: "95" },
});

export const large = ({ trigger }) => ({
  "triggers.list": {},
  "triggers.enable": { id: trigger },
  "triggers.disable": { id: trigger },
  "thresholds.set": { host: LARGE.stockHost, macro: "{$CPU.UTIL.CRIT}", value: "95" },
});
