import { loadEndpoint } from "../../config/endpoint.ts";
import { invalid } from "../../core/errors.ts";
import type { Runtime } from "../../execute/runtime.ts";
import { toolsFor } from "../tools.ts";
import { Callers } from "./callers.ts";
import { sharedDoor } from "./door.ts";
import { type ListenRequest, planListener } from "./listener.ts";
import { type HttpServer, serveHttp } from "./serve.ts";

export type HttpRequest = Omit<ListenRequest, "canWrite"> & { readOnly: boolean };

/** Fails now, and not at the first call, if the settings cannot reach Zabbix. */
async function checkSettings(runtime: Runtime, { callerTokens, bearerToken }: HttpRequest) {
  if (callerTokens) {
    loadEndpoint(runtime.settings.env, runtime.profile(), undefined);
    return;
  }
  const { session } = await runtime.credential.signIn();
  if (bearerToken === undefined || !session.secrets.includes(bearerToken)) return;
  throw invalid(
    "the bearer token is a Zabbix credential, which no client may hold",
    "use a new random value, or --caller-tokens for each caller's own Zabbix token",
  );
}

export async function startHttp(runtime: Runtime, request: HttpRequest): Promise<HttpServer> {
  const { callerTokens, bearerToken, readOnly } = request;
  await checkSettings(runtime, request);
  const listener = planListener({
    ...request,
    canWrite: runtime.profile().allowWrite && !readOnly,
  });
  const neverWrites = bearerToken === undefined && !callerTokens;
  const tools = toolsFor(runtime, { readOnly, neverWrites });
  if (callerTokens) return serveHttp(runtime, { tools, listener, door: new Callers(runtime) });

  const door = sharedDoor(runtime.credential, listener);
  const server = serveHttp(runtime, { tools, listener, door });
  const stopped = new AbortController();
  runtime.credential.warmUp(stopped.signal);
  return { url: server.url, stop: () => server.stop().finally(() => stopped.abort()) };
}
