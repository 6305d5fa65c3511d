// What people call the metrics of Zabbix's own templates. Item names differ between templates and
// releases ("/: Space utilization", "FS [/]: Space: Used, in %"), so the key identifies a metric.

export interface StockMetric {
  name: string;
  /** Zabbix search patterns for those of its keys whose items may be named otherwise. */
  keyPatterns: string[];
  key: RegExp;
  /** A search means this metric only if it has one of these words. */
  topics: string[];
  /** The other words that may describe it. */
  qualifiers: string[];
}

const USED = ["utilization", "util", "usage", "use", "used", "in", "%", "percent", "percentage"];
const FREE = ["free", "available", "left", "remaining"];
const MEMORY = ["memory", "mem", "ram"];
const DISK = ["disk", "space", "filesystem", "fs", "drive", "storage", "volume", "partition"];
const TRAFFIC = ["traffic", "bandwidth", "throughput", "network"];
const LINK = ["net", "interface", "usage"];

const cpuMode = (mode: string): StockMetric => ({
  name: `CPU ${mode} time`,
  keyPatterns: [`system.cpu.util[*${mode}]`],
  key: new RegExp(String.raw`^system\.cpu\.(util\[(all)?,${mode}\]|${mode}\[)`),
  topics: ["cpu", "processor"],
  qualifiers: [mode],
});

/** Where a search could mean several, the earliest is meant. */
export const STOCK_METRICS: StockMetric[] = [
  {
    name: "Load average (1m avg)",
    keyPatterns: ["system.cpu.load*"],
    key: /^system\.cpu\.load(?!.*(avg1?5|percpu|walk))/,
    topics: ["load", "loadavg"],
    qualifiers: ["cpu", "processor", "system", "average"],
  },
  {
    name: "CPU utilization",
    keyPatterns: ["system.cpu.util"],
    key: /^system\.cpu\.util($|\[(?!,|\]|all\b|\d+,))/,
    topics: ["cpu", "processor", "load"],
    qualifiers: [...USED, "busy"],
  },
  cpuMode("user"),
  cpuMode("system"),
  cpuMode("iowait"),
  {
    name: "Memory utilization",
    keyPatterns: ["vm.memory.util*", "vm.memory.size[pused]"],
    key: /^vm\.memory\.(util|size\[pused)/,
    topics: MEMORY,
    qualifiers: USED,
  },
  {
    name: "Available memory",
    keyPatterns: ["vm.memory.*available*"],
    key: /^vm\.memory\.(size\[)?available/,
    topics: MEMORY,
    qualifiers: FREE,
  },
  {
    name: "Space utilization",
    keyPatterns: ["vfs.fs.*pused*"],
    key: /^vfs\.fs\.(pused|(dependent\.)?size\[.*,\s*pused\])/,
    topics: DISK,
    qualifiers: [...USED, "full"],
  },
  {
    name: "Available space",
    keyPatterns: ["vfs.fs.*free*"],
    key: /^vfs\.fs\.(free|(dependent\.)?size\[.*,\s*free\])/,
    topics: DISK,
    qualifiers: FREE,
  },
  {
    name: "Bits received",
    keyPatterns: ["net.if.in[*"],
    key: /^net\.if\.in\[(?!.*,\s*"?(?!bytes)[a-z]+"?\]$)/,
    topics: TRAFFIC,
    qualifiers: [...LINK, "in", "inbound", "incoming", "received", "rx"],
  },
  {
    name: "Bits sent",
    keyPatterns: ["net.if.out[*"],
    key: /^net\.if\.out\[(?!.*,\s*"?(?!bytes)[a-z]+"?\]$)/,
    topics: TRAFFIC,
    qualifiers: [...LINK, "out", "outbound", "outgoing", "sent", "tx"],
  },
  {
    name: "ICMP response time",
    keyPatterns: ["icmppingsec*"],
    key: /^icmppingsec/,
    topics: ["latency", "rtt"],
    qualifiers: ["ping", "network"],
  },
  {
    name: "Web response time",
    keyPatterns: ["web.test.time*"],
    key: /^web\.test\.time/,
    topics: ["latency"],
    qualifiers: ["web", "http"],
  },
  {
    name: "Disk read waiting time",
    keyPatterns: ["vfs.dev.read.await*", "*Disk sec/Read*"],
    key: /^vfs\.dev\.read\.await|^perf_counter.*Avg\. Disk sec\/Read/,
    topics: ["latency"],
    qualifiers: ["disk", "io"],
  },
  {
    name: "Disk write waiting time",
    keyPatterns: ["vfs.dev.write.await*", "*Disk sec/Write*"],
    key: /^vfs\.dev\.write\.await|^perf_counter.*Avg\. Disk sec\/Write/,
    topics: ["latency"],
    qualifiers: ["disk", "io"],
  },
];

export const stockMetricOf = ({ key_ }: { key_: string }): StockMetric | undefined =>
  STOCK_METRICS.find(({ key }) => key.test(key_));
