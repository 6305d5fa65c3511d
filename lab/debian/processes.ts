import { spawn } from "node:child_process";
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { run, until } from "../system.ts";
import { MULTIARCH, TOOLS } from "./packages.ts";

const isRoot = process.getuid?.() === 0;

// PostgreSQL and Zabbix refuse to run as root.
const UNPRIVILEGED = isRoot
  ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
  : [];

const env = {
  PATH: "/usr/local/bin:/usr/bin:/bin",
  LD_LIBRARY_PATH: ["usr/lib", "lib"].map((lib) => join(TOOLS, lib, MULTIARCH)).join(":"),
  LC_ALL: "C.UTF-8",
  TZ: "UTC",
  // Zabbix writes its process titles over its environment, and cuts them to fit.
  ROOM_FOR_TITLE: " ".repeat(256),
};

export const runAsLab = (command: string[], input?: string): Promise<string> =>
  run([...UNPRIVILEGED, ...command], { input, env, cwd: "/" });

/**
 * Gives a folder to the user that the lab runs as, and closes it to others, since it holds the
 * database's socket.
 */
export async function handOver(folder: string): Promise<void> {
  if (isRoot) await run(["chown", "-R", "nobody:nogroup", folder]);
  await run(["chmod", "700", folder]);
}

/** Places in /proc/PID/stat, counted from the field after the program's name. */
const STAT = { state: 0, group: 2, childrenUser: 13, childrenSystem: 14, startTime: 19 };
const MS_PER_TICK = 10;

const readProc = (pid: number | string | undefined, file: string): string =>
  readFileSync(`/proc/${pid}/${file}`, "utf8");

const statOf = (pid: number | undefined): string[] =>
  String(readProc(pid, "stat").split(") ").at(-1)).split(" ");

/** Undefined once the process has ended. */
function liveStatOf(pid: number): string[] | undefined {
  try {
    const stat = statOf(pid);
    return stat[STAT.state] === "Z" ? undefined : stat;
  } catch {
    return undefined;
  }
}

/** Tells a process from a later one that was given the same id. */
const startTimeOf = (pid: number): string | undefined => liveStatOf(pid)?.[STAT.startTime];

const groupIsAlive = (leader: number): boolean =>
  readdirSync("/proc").some((entry) => liveStatOf(Number(entry))?.[STAT.group] === `${leader}`);

/**
 * Starts a process in a group of its own that outlives this one. Its output goes to
 * `folder/NAME.log`.
 */
export function launch(folder: string, name: string, command: string[]): void {
  const log = openSync(join(folder, `${name}.log`), "w");
  const [program = "", ...args] = [...UNPRIVILEGED, ...command];
  const child = spawn(program, args, {
    cwd: folder,
    env,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  if (child.pid)
    writeFileSync(join(folder, `${name}.process`), `${child.pid} ${startTimeOf(child.pid)}`);
}

export function runningPid(folder: string, name: string): number | undefined {
  const file = join(folder, `${name}.process`);
  if (!existsSync(file)) return undefined;
  const [pid, startTime] = readFileSync(file, "utf8").split(" ");
  return startTime && startTimeOf(Number(pid)) === startTime ? Number(pid) : undefined;
}

/** Waits for a line in a process's log, and gives up with the log as soon as the process ends. */
export async function awaitLog(folder: string, name: string, line: RegExp): Promise<void> {
  const log = (): string => readFileSync(join(folder, `${name}.log`), "utf8");
  await until(
    () => line.test(log()) || !runningPid(folder, name),
    `the lab's ${name} to start`,
    600_000,
  );
  if (!runningPid(folder, name)) throw new Error(`The lab's ${name} did not start:\n${log()}`);
}

/**
 * SIGKILL goes to the whole group. Any other signal goes to the leader, which ends its own
 * children.
 */
export async function end(folder: string, name: string, signal: NodeJS.Signals): Promise<void> {
  const pid = runningPid(folder, name);
  if (!pid) return;
  process.kill(signal === "SIGKILL" ? -pid : pid, signal);
  await until(() => !runningPid(folder, name), `the lab's ${name} to stop`);
  // A child that is still dying holds the sockets that the next start needs.
  if (signal === "SIGKILL") await until(() => !groupIsAlive(pid), `the rest of the lab's ${name}`);
  rmSync(join(folder, `${name}.process`), { force: true });
}

/** Milliseconds of processor time that a process's running children have used. */
export function cpuOfChildren(folder: string, name: string): number {
  const pid = runningPid(folder, name);
  const children = readProc(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  const nanoseconds = children.map((child) => Number.parseInt(readProc(child, "schedstat"), 10));
  return nanoseconds.reduce((sum, used) => sum + used / 1e6, 0);
}

export function cpuOfEndedChildren(folder: string, name: string): number {
  const stat = statOf(runningPid(folder, name));
  return (Number(stat[STAT.childrenUser]) + Number(stat[STAT.childrenSystem])) * MS_PER_TICK;
}
