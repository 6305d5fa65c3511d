import { connect } from "node:net";
import { buffer } from "node:stream/consumers";

export interface TrapperValue {
  host: string;
  key: string;
  value: string | number;
  /** Unix seconds. A problem that the value raises starts then too. */
  clock?: number;
  /** 1 makes the item unsupported, with the value as its error. */
  state?: 0 | 1;
}

export interface Address {
  host: string;
  port: number;
}

const HEADER_BYTES = 13;

/** One exchange in Zabbix's own protocol. Returns the reply's bytes, which may be compressed. */
export async function askTrapper(trapper: Address, request: object): Promise<Buffer> {
  const body = Buffer.from(JSON.stringify(request));
  const header = Buffer.alloc(HEADER_BYTES);
  header.write("ZBXD\x01");
  header.writeUInt32LE(body.length, 5);
  const socket = connect(trapper);
  socket.write(Buffer.concat([header, body]));
  return (await buffer(socket)).subarray(HEADER_BYTES);
}

/** Sends values in one request and returns how many the server refused. */
export async function trap(trapper: Address, values: TrapperValue[]): Promise<number> {
  const data = values.map((entry) => ({ ...entry, value: String(entry.value) }));
  const reply = String(await askTrapper(trapper, { request: "sender data", data }));
  const failed = reply.match(/failed: (\d+)/)?.[1];
  if (failed === undefined) throw new Error(`The trapper answered: ${reply}`);
  return Number(failed);
}
