import { booleanVariable, variable } from "../../config/environment.ts";
import type { Input } from "../../core/declaration.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { flag, list, optional, text } from "../../core/params.ts";
import { ENV_PREFIX } from "../../core/product.ts";
import { flagName } from "../../core/spelling.ts";
import type { Runtime } from "../../execute/runtime.ts";
import { defineLocal, type Shell } from "../command.ts";

const HTTP_OPTIONS = {
  bearer_token: optional(text(`What HTTP clients must send; prefer ${ENV_PREFIX}BEARER_TOKEN`)),
  caller_tokens: flag("Take each request's bearer token as that caller's Zabbix token"),
  allow_remote: flag(
    "Allow an address other than loopback; needs a bearer token or --caller-tokens",
  ),
  trusted_origin: optional(list("Origins of web pages, or of a reverse proxy, to answer")),
};

const OPTIONS = {
  read_only: flag("Offer no tool that plans or makes a change"),
  http: optional(text("Serve /mcp on this HOST:PORT instead of stdio")),
  ...HTTP_OPTIONS,
};

type Options = Input<typeof OPTIONS>;

/**
 * A server fails at start-up when its settings are unusable, unless a registry is inspecting one
 * that has none.
 */
async function checkSettings(runtime: Runtime): Promise<void> {
  const { env, profile } = runtime.settings;
  const namesAnything =
    profile ??
    (["URL", "TOKEN", "TOKEN_FILE", "PROFILE"] as const).find((name) => variable(env, name));
  try {
    await runtime.credential.signIn();
  } catch (error) {
    const isUnconfigured =
      error instanceof Failure && error.code === "NO_PROFILE" && !namesAnything;
    if (!isUnconfigured || !booleanVariable(env, "INTROSPECTION")) throw error;
  }
}

async function overStdio(options: Options, { runtime, system }: Shell): Promise<void> {
  const stray = Object.keys(HTTP_OPTIONS).find(
    (name) => options[name as keyof Options] !== undefined,
  );
  if (stray)
    throw invalid(
      `--${flagName(stray)} applies only with --http`,
      "add --http 127.0.0.1:8000, or drop it",
    );
  if (runtime.settings.token !== undefined)
    throw invalid("standard input carries the protocol, so it cannot hold the token");
  await checkSettings(runtime);
  await (await import("../../mcp/stdio.ts")).serveStdio(
    runtime,
    { readOnly: options.read_only ?? false },
    system,
  );
}

async function overHttp(
  address: string,
  options: Options,
  { runtime, system }: Shell,
): Promise<void> {
  const { startHttp } = await import("../../mcp/http/start.ts");
  const stopAsked = new Promise<void>((resolve) => system.onStop(resolve));
  const server = await startHttp(runtime, {
    address,
    bearerToken: options.bearer_token ?? variable(system.env, "BEARER_TOKEN"),
    callerTokens: options.caller_tokens,
    allowRemote: options.allow_remote,
    trustedOrigins: options.trusted_origin,
    readOnly: options.read_only ?? false,
  });
  runtime.settings.log?.info(`Serving MCP at ${server.url}`);
  await stopAsked;
  await server.stop();
}

export const mcp = defineLocal({
  name: "mcp",
  summary: "Serve the Model Context Protocol",
  ownsOutput: true,
  input: OPTIONS,
  examples: {
    "Over stdio": {},
    "Over HTTP, reads only": { http: "127.0.0.1:8000", read_only: true },
    "For a team, each as themselves": { http: "127.0.0.1:8000", caller_tokens: true },
  },
  async run(options, shell) {
    await (options.http === undefined
      ? overStdio(options, shell)
      : overHttp(options.http, options, shell));
    return { data: null };
  },
});
