import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "../../config/environment.ts";
import { readIfPresent, writePrivate } from "../../config/files.ts";
import { choice, flag } from "../../core/params.ts";
import { skillFile, skillName } from "../../guidance/render.ts";
import { SKILLS } from "../../guidance/skills.ts";
import { defineLocal } from "../command.ts";
import { commandSuggester } from "../suggestions.ts";

const AGENT_FOLDERS = { claude: ".claude", codex: ".agents" };

type Agent = keyof typeof AGENT_FOLDERS;

function skillsFolder(env: Env, agent: Agent, inProject: boolean | undefined): string {
  if (inProject) return resolve(AGENT_FOLDERS[agent], "skills");
  return resolve(
    (agent === "claude" && env.CLAUDE_CONFIG_DIR) || join(homedir(), AGENT_FOLDERS[agent]),
    "skills",
  );
}

const skillsList = defineLocal({
  name: "skills.list",
  summary: "The skills for coding agents that this program carries",
  input: {},
  examples: { All: {} },
  run: async () => ({
    data: SKILLS.map((skill) => ({ name: skillName(skill), description: skill.description })),
  }),
});

const skillsInstall = defineLocal({
  name: "skills.install",
  summary: "Install the skills for Claude Code or Codex",
  input: {
    agent: choice("Whose skills folder", Object.keys(AGENT_FOLDERS) as Agent[]),
    project: flag("Install under the working directory instead of your home"),
    force: flag("Replace a skill that was edited or is from another version"),
  },
  positional: ["agent"],
  examples: {
    "For Claude Code": { agent: "claude" },
    "For Codex, in this project": { agent: "codex", project: true },
  },
  async run({ agent, project, force }, { system, call }) {
    const folder = skillsFolder(system.env, agent, project);
    const spell = commandSuggester();
    const data = SKILLS.map((skill) => {
      const name = skillName(skill);
      const path = join(folder, name, "SKILL.md");
      const [present, wanted] = [readIfPresent(path, "the skill"), skillFile(skill, spell)];
      if (present === wanted) return { name, status: "unchanged", path };
      if (present && !force) {
        call.warn(`${name} differs from this version's and was kept; --force replaces it.`);
        return { name, status: "kept", path };
      }
      writePrivate(path, wanted);
      return { name, status: present ? "replaced" : "installed", path };
    });
    return { data };
  },
});

export const skillCommands = [skillsList, skillsInstall];
