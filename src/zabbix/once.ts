import type { CallOptions, Reader } from "./client/reader.ts";

const answers = new WeakMap<Reader, Map<string, Promise<unknown>>>();

/**
 * Reads once for each run of an operation. A planner and the gate need the same facts a moment
 * apart, and this saves the gate its round trip.
 */
export function once<Value>(
  zabbix: Reader,
  question: unknown,
  read: () => Promise<Value>,
): Promise<Value> {
  const own = answers.get(zabbix) ?? new Map<string, Promise<unknown>>();
  const key = JSON.stringify(question);
  const answer = own.get(key) ?? read();
  answers.set(zabbix, own.set(key, answer));
  return answer as Promise<Value>;
}

/** `object.get`, sent once for each run. */
export const listOnce = <Item>(
  zabbix: Reader,
  object: string,
  query: object,
  options?: CallOptions,
): Promise<Item[]> =>
  once(zabbix, [object, query], () => zabbix.list<Item>(object, query, options));
