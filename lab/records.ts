import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { compose } from "./compose.ts";
import { debian } from "./debian/index.ts";
import { type Driver, PORTS_PER_LAB, portsOf, type Site } from "./driver.ts";
import { labFolder, withLock } from "./system.ts";

export const DRIVERS = { debian, compose } satisfies Record<string, Driver>;

export interface LabId {
  name: string;
  version: string;
}

/**
 * What is kept on disk about a lab. It is written before anything starts, and gets its token once
 * all is ready.
 */
export interface LabRecord extends Site {
  driver: keyof typeof DRIVERS;
  token?: string;
}

// Below the range from which systems take ports for outgoing connections.
const FIRST_PORT = 21_000;
const LAST_PORT = 29_999;

const fileOf = ({ name, version }: LabId): string => `${encodeURIComponent(name)}@${version}`;

export const withLab = <T>(id: LabId, work: () => Promise<T>): Promise<T> =>
  withLock(fileOf(id), work);

function readRecord(file: string): LabRecord | undefined {
  try {
    return JSON.parse(readFileSync(join(labFolder("labs"), file), "utf8"));
  } catch {
    return undefined;
  }
}

export const findRecord = (id: LabId): LabRecord | undefined => readRecord(`${fileOf(id)}.json`);

export const allRecords = (): LabRecord[] =>
  readdirSync(labFolder("labs")).flatMap(
    (file) => (file.endsWith(".json") && readRecord(file)) || [],
  );

export function saveRecord(record: LabRecord): void {
  const path = join(labFolder("labs"), fileOf(record));
  writeFileSync(path, JSON.stringify(record), { mode: 0o600 });
  renameSync(path, `${path}.json`);
}

function isFree(port: number): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port, socket: { data() {} } }).stop(true);
    return true;
  } catch {
    return false;
  }
}

/** Claims free ports by making the folder that is named after the first of them. */
export const claimSite = (lab: Omit<LabRecord, "folder" | "port">): Promise<LabRecord> =>
  withLock("ports", async () => {
    for (let port = FIRST_PORT; port < LAST_PORT; port += PORTS_PER_LAB) {
      const record = { ...lab, port, folder: join(labFolder("run"), String(port)) };
      if (existsSync(record.folder) || !Object.values(portsOf(record)).every(isFree)) continue;
      mkdirSync(join(record.folder, "alertscripts"), { recursive: true });
      saveRecord(record);
      return record;
    }
    throw new Error(`No free ports between ${FIRST_PORT} and ${LAST_PORT}.`);
  });

/** The caller holds the lab's lock. */
export async function tearDown(record: LabRecord): Promise<void> {
  await DRIVERS[record.driver].stop(record);
  rmSync(join(labFolder("labs"), `${fileOf(record)}.json`), { force: true });
  rmSync(record.folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Stops a lab, if there is one, and deletes its data. */
export const stopLab = (id: LabId): Promise<void> =>
  withLab(id, async () => {
    const record = findRecord(id);
    if (record) await tearDown(record);
  });

/** Stops every lab whose name starts with `prefix`. None of them may be starting meanwhile. */
export async function stopAll(prefix: string): Promise<void> {
  await Promise.all(
    allRecords()
      .filter(({ name }) => name.startsWith(prefix))
      .map(stopLab),
  );
  const locks = labFolder("locks");
  for (const file of readdirSync(locks)) {
    if (file.startsWith(encodeURIComponent(prefix)) && file.includes("@"))
      rmSync(join(locks, file), { force: true });
  }
}
