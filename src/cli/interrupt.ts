import type { System } from "../core/system.ts";

/**
 * Takes over Ctrl-C and SIGTERM, so that a change which has been sent is still recorded and told.
 */
export function stopSignal(system: System): AbortSignal {
  const stop = new AbortController();
  system.onStop(() => {
    stop.abort();
    system.stderr.write("\nStopping. Waiting for Zabbix's answer to anything already sent.\n");
  });
  return stop.signal;
}
