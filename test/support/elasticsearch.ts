// Makes a lab answer as a Zabbix does whose history is in Elasticsearch, by CHistory.php and
// CTrend.php: it cannot count, its ids and clocks are numbers, and it has no stored trends.
import { type LabProxy, startProxy } from "./proxy.ts";

const HOUR = 3600;
const NUMBERS = ["itemid", "clock", "ns", "lastclock", "lastns"];
const NUMERIC_TYPES = [0, 3];

function useNumbers(row, fields = NUMBERS): void {
  for (const field of fields) if (field in row) row[field] = Number(row[field]);
}

/** Hourly buckets of the values between the two times, even where those cut an hour. */
async function aggregate(lab, { itemids, time_from, time_till }, token) {
  const read = (history) =>
    lab.rpc("history.get", { history, itemids, time_from, time_till, sortfield: "clock" }, token);
  const values = (await Promise.all(NUMERIC_TYPES.map(read))).flat();
  const buckets = Map.groupBy(values, ({ itemid, clock }) => `${itemid} ${clock - (clock % HOUR)}`);
  return [...buckets].map(([key, rows]) => {
    const [itemid, clock] = key.split(" ");
    const numbers = rows.map(({ value }) => Number(value));
    return {
      itemid: Number(itemid),
      clock,
      num: numbers.length,
      min_value: Math.min(...numbers),
      avg_value: numbers.reduce((sum, value) => sum + value) / numbers.length,
      max_value: Math.max(...numbers),
    };
  });
}

export const elasticsearch = (lab): Promise<LabProxy> =>
  startProxy(lab, {
    async onCall({ method, params, auth }, { headers }) {
      if (method === "history.get" && params.countOutput) {
        Object.assign(params, { countOutput: false, output: "extend" });
      }
      if (method !== "trend.get") return undefined;
      const rows = await aggregate(lab, params, auth ?? headers.authorization.slice(7));
      return { result: params.countOutput ? String(rows.length) : rows.slice(0, params.limit) };
    },
    onReply({ result }, { method }) {
      if (!Array.isArray(result)) return;
      if (method === "history.get") for (const row of result) useNumbers(row);
      if (method !== "item.get") return;
      const withValues = result.filter(({ lastclock }) => lastclock !== "0");
      for (const item of withValues) useNumbers(item, ["lastclock", "lastns"]);
    },
  });
