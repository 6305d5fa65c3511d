/** Three hours ago, on a whole minute. */
export const START = Math.floor(Date.now() / 60_000) * 60 - 3 * 3600;

export const minute = (index) =>
  new Date((START + index * 60) * 1000).toISOString().replace(".000", "");

/**
 * Sends a value a minute from `START`, and waits until Zabbix has stored the last one and its
 * events.
 */
export async function sendMinutes(lab, host, key, values) {
  const rows = values.map((value, index) => ({
    host,
    key,
    value,
    clock: START + index * 60,
    ns: 0,
  }));
  await lab.send(rows);
  const [item] = await lab.rpc("item.get", { output: ["value_type"], host, filter: { key_: key } });
  const query = { itemids: item.itemid, history: item.value_type, time_from: rows.at(-1).clock };
  await lab.until(
    async () => (await lab.rpc("history.get", query)).length > 0,
    `the values of ${key}`,
  );
}

export const times = (count, value) => Array(count).fill(value);
