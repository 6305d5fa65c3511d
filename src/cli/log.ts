import { createConsola, LogLevels, type LogObject } from "consola/core";
import type { Output } from "../core/system.ts";
import type { Log } from "../execute/settings.ts";

/** Logs to stderr, since stdout holds the answer, or the protocol. */
export function createLog(stderr: Output, debugs: boolean): Log {
  const log = ({ type, args }: LogObject): void => {
    const label = type === "info" ? "" : `${type}: `;
    stderr.write(`${label}${args.join(" ")}\n`);
  };
  const level = debugs ? LogLevels.debug : LogLevels.info;
  return createConsola({ level, throttle: 0, reporters: [{ log }] });
}
