// What the server offers a client, over either transport.
import { progressText } from "../core/ui.ts";
import { cleanText } from "../domain/untrusted.ts";
import { localZone } from "../execute/attempt.ts";
import type { Reply } from "../execute/respond.ts";
import type { Runtime } from "../execute/runtime.ts";
import type { Credential } from "../execute/sessions.ts";
import { instructions } from "../guidance/render.ts";
import { SKILLS } from "../guidance/skills.ts";
import type { Tool } from "./listing.ts";
import { promptListing, promptResult, writeAccessOf } from "./prompts.ts";
import { type CallToolResult, invalidParams, type Service } from "./sdk.ts";
import { toolSuggester } from "./suggestions.ts";

const MAX_ANSWER_CHARS = 40_000;

/**
 * Clients show a model either the text or the structured form, so each holds the whole envelope.
 * Those that prefer the structured form drop a picture with the rest, so a picture comes without
 * it.
 */
function toolResult({ envelope, image }: Reply): CallToolResult {
  const text = { type: "text", text: JSON.stringify(envelope) } as const;
  if (image) {
    return { content: [text, { type: "image", mimeType: "image/png", data: image.toBase64() }] };
  }
  return { content: [text], structuredContent: envelope, ...(!envelope.ok && { isError: true }) };
}

function named<Entry>(kind: string, name: string, entries: Map<string, Entry>): Entry {
  const found = entries.get(name);
  if (found) return found;
  const names = [...entries.keys()].join(", ");
  throw invalidParams(`there is no ${kind} '${cleanText(name)}'; the ${kind}s are: ${names}`);
}

const skills = new Map(SKILLS.map((skill) => [skill.name, skill]));

export function createService(runtime: Runtime, tools: Tool[], credential: Credential): Service {
  const access = writeAccessOf(tools);
  const suggest = toolSuggester(runtime.settings.env);
  const byName = new Map(tools.map((tool) => [tool.listing.name, tool]));
  return {
    instructions: instructions(access, Math.floor(Date.now() / 1000), localZone()),
    tools: tools.map(({ listing }) => listing),
    prompts: SKILLS.map(promptListing),
    getPrompt: (name, input) => promptResult(named("prompt", name, skills), access, suggest, input),
    async callTool(name, input, { signal, progress, ask }) {
      const reply = await named("tool", name, byName).call(input, {
        runtime,
        credential,
        signal,
        suggest,
        ask,
        progress: (...step) => progress(progressText(...step)),
        maxChars: MAX_ANSWER_CHARS,
      });
      return toolResult(reply);
    },
  };
}
