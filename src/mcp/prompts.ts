import type { Suggest } from "../core/errors.ts";
import { commandLine } from "../core/spelling.ts";
import { promptText, type WriteAccess } from "../guidance/render.ts";
import type { Skill } from "../guidance/skills.ts";
import { operations } from "../ops/registry.ts";
import type { Tool } from "./listing.ts";
import type { GetPromptResult, Prompt } from "./sdk.ts";

/** Judged by the tools on offer, so that guidance cannot name one that is withheld. */
export function writeAccessOf(tools: Tool[]): WriteAccess {
  const offers = (name: string): boolean => tools.some(({ listing }) => listing.name === name);
  if (offers("zabbix_write")) return "direct";
  return offers("zabbix_plan_create") ? "planned" : "none";
}

export const promptListing = ({ name, title, description, subject }: Skill): Prompt => ({
  name,
  title,
  description,
  arguments: [subject],
});

/** A server that only reads has no tool for a change, so that step is a command for the person. */
const spellFor =
  (access: WriteAccess, suggestTool: Suggest): Suggest =>
  (name, input) => {
    const change = operations.find(
      (operation) => operation.name === name && operation.kind === "write",
    );
    return change && access === "none" ? commandLine(change, input) : suggestTool(name, input);
  };

export function promptResult(
  skill: Skill,
  access: WriteAccess,
  suggest: Suggest,
  args: Record<string, string> = {},
): GetPromptResult {
  const text = promptText(
    skill,
    spellFor(access, suggest),
    access,
    args[skill.subject.name]?.trim(),
  );
  return {
    description: skill.description,
    messages: [{ role: "user", content: { type: "text", text } }],
  };
}
