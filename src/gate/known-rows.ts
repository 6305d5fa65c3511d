import { unique } from "../core/collections.ts";
import type { Reader } from "../zabbix/client/reader.ts";

/**
 * Rows that a run found by name or by host, so that the gate need not read them again by id. They
 * last no longer than the run.
 */
export class KnownRows<Row> {
  readonly #byRun = new WeakMap<Reader, Map<string, Row>>();

  note(zabbix: Reader, object: string, key: keyof Row, rows: Row[]): void {
    const known = this.#byRun.getOrInsert(zabbix, new Map());
    for (const row of rows) known.set(`${object} ${row[key]}`, row);
  }

  /** Undefined unless every one is known. */
  withIds(zabbix: Reader, object: string, ids: string[]): Row[] | undefined {
    const known = this.#byRun.get(zabbix);
    const rows = unique(ids).map((id) => known?.get(`${object} ${id}`));
    return rows.every((row) => row !== undefined) ? rows : undefined;
  }
}
