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

const HEADER_BYTES = 13;

/** Sends values in one request and returns how many the server refused. */
export async function trap(
  trapper: { host: string; port: number },
  values: TrapperValue[],
): Promise<number> {
  const data = values.map((entry) => ({ ...entry, value: String(entry.value) }));
  const body = Buffer.from(JSON.stringify({ request: "sender data", data }));
  const header = Buffer.alloc(HEADER_BYTES);
  header.write("ZBXD\x01");
  header.writeUInt32LE(body.length, 5);
  const socket = connect(trapper);
  socket.write(Buffer.concat([header, body]));
  const reply = (await buffer(socket)).subarray(HEADER_BYTES).toString();
  const failed = reply.match(/failed: (\d+)/)?.[1];
  if (failed === undefined) throw new Error(`The trapper answered: ${reply}`);
  return Number(failed);
}
