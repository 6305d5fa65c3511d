import type { System } from "../core/system.ts";
import { changesSettled } from "../execute/change.ts";
import type { Runtime } from "../execute/runtime.ts";
import { LineTransport } from "./line-transport.ts";
import type { Input } from "./lines.ts";
import { connect } from "./sdk.ts";
import { createService } from "./service.ts";
import { type ServerMode, toolsFor } from "./tools.ts";

/**
 * Returns when the client has gone. Closing the server cancels the calls that are still running.
 */
export async function serveStdio(
  runtime: Runtime,
  mode: ServerMode,
  system: System,
): Promise<void> {
  const service = createService(runtime, toolsFor(runtime, mode), runtime.credential);
  const stopped = new AbortController();
  const input = system.stdin.stream().getReader() as Input;
  const warmUp = (): void => void runtime.credential.warmUp(stopped.signal);
  const transport = new LineTransport(input, system.stdout, warmUp);
  const connection = await connect(service, transport);
  system.onStop(async () => {
    // A change that was sent cannot be called back, so its client is told how it ended.
    await changesSettled();
    await transport.flushed();
    await connection.close();
  });
  await Promise.all([transport.read(), connection.closed]);
  stopped.abort();
}
