import { Database } from "bun:sqlite";
import { lstatSync, mkdirSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

const { uid } = userInfo();

/**
 * Holds the packages, the pristine databases and every running lab of this user, whichever checkout
 * started it.
 */
export const LAB_HOME: string =
  process.env.ZABBIX_LAB_HOME ?? join(tmpdir(), `zabbix-ai-lab-${uid}`);

export function labFolder(name: string): string {
  mkdirSync(LAB_HOME, { recursive: true, mode: 0o755 });
  // Programs are run from here, so a folder that someone else prepared must not be used.
  if (uid >= 0 && lstatSync(LAB_HOME).uid !== uid) {
    throw new Error(
      `${LAB_HOME} belongs to another user. Set ZABBIX_LAB_HOME to a folder of your own.`,
    );
  }
  const folder = join(LAB_HOME, name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export interface RunOptions {
  input?: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** Runs a command to its end and returns what it printed; a failure carries its output. */
export async function run(
  command: string[],
  { input, ...options }: RunOptions = {},
): Promise<string> {
  const stdin = input === undefined ? "ignore" : new Blob([input]);
  const child = Bun.spawn(command, { ...options, stdin, stdout: "pipe", stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([
    child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  if (code !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr || stdout}`);
  return stdout;
}

type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/**
 * Polls until `check` gives something truthy, other than an empty array, and returns it. A throw
 * means "not yet".
 */
export async function until<T>(
  check: () => T | Promise<T>,
  what: string,
  timeoutMs = 120_000,
): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 500)) {
    let cause: unknown;
    try {
      const result = await check();
      if (Array.isArray(result) ? result.length > 0 : result) return result as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline)
      throw new Error(`Gave up waiting for ${what}${cause ? `: ${cause}` : ""}`, { cause });
    await Bun.sleep(pause);
  }
}

/**
 * One holder at a time across processes. SQLite's file lock is portable and ends with a holder that
 * is killed.
 */
export async function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  using lock = new Database(join(labFolder("locks"), name));
  await until(() => lock.run("begin exclusive"), `the lock on ${name}`, 30 * 60_000);
  return await work();
}
