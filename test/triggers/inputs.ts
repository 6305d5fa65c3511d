import { LARGE } from "../../lab/index.ts";

export const small = ({ trigger, to }) => ({
  "triggers.list": { host: "web2" },
  "triggers.why": { host: "web1", search: "CPU", to },
  "triggers.backtest": { host: "web1", search: "CPU", macros: ["{$CPU.UTIL.MAX}=45"], to },
  "triggers.update": { host: "db2", search: "lag", severity: "average" },
  "triggers.enable": { id: trigger },
  "triggers.disable": { id: trigger },
  "thresholds.set": { host: "web1", macro: "{$CPU.UTIL.MAX}", value: "95" },
});

const cpu = { host: LARGE.stockHost, search: "High CPU utilization" };

export const large = ({ undiscovered, trigger }) => ({
  "triggers.list": {},
  "triggers.why": cpu,
  "triggers.backtest": { ...cpu, macros: ["{$CPU.UTIL.CRIT}=95"] },
  "triggers.update": { id: undiscovered, severity: "information" },
  "triggers.enable": { id: trigger },
  "triggers.disable": { id: trigger },
  "thresholds.set": { host: LARGE.stockHost, macro: "{$CPU.UTIL.CRIT}", value: "95" },
});
