import { booleanVariable, variable } from "../../config/environment.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { flag } from "../../core/params.ts";
import type { Runtime } from "../../execute/runtime.ts";
import { defineLocal } from "../command.ts";

/** A server fails at start-up when its settings are unusable, unless a registry is inspecting one that has none. */
async function checkSettings(runtime: Runtime): Promise<void> {
  const { env, profile } = runtime.settings;
  const namesAnything =
    profile ?? (["URL", "TOKEN", "TOKEN_FILE", "PROFILE"] as const).find((name) => variable(env, name));
  try {
    await runtime.session();
  } catch (error) {
    const isUnconfigured = error instanceof Failure && error.code === "NO_PROFILE" && !namesAnything;
    if (!isUnconfigured || !booleanVariable(env, "INTROSPECTION")) throw error;
  }
}

export const mcp = defineLocal({
  name: "mcp",
  summary: "Serve the Model Context Protocol",
  ownsOutput: true,
  input: { read_only: flag("Offer no tool that plans or makes a change") },
  examples: { "Over stdio": {} },
  async run(input, { runtime, system }) {
    if (runtime.settings.token !== undefined)
      throw invalid("standard input carries the protocol, so it cannot hold the token");
    await checkSettings(runtime);
    await (await import("../../mcp/stdio.ts")).serveStdio(runtime, { readOnly: input.read_only ?? false }, system);
    return { data: null };
  },
});
