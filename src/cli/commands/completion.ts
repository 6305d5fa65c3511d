// The scripts only pass on what has been typed, so they stay right after an upgrade and know the
// profiles.
import { readConfig } from "../../config/config-file.ts";
import type { Env } from "../../config/environment.ts";
import { choice, optional, type Param, paramsOf, text } from "../../core/params.ts";
import { PRODUCT } from "../../core/product.ts";
import { commandName, flagName } from "../../core/spelling.ts";
import { flagsOf, GLOBAL_FLAGS, readArguments, route } from "../arguments.ts";
import { type Command, defineLocal } from "../command.ts";

const FUNCTION = `_${PRODUCT.replaceAll("-", "_")}`;

const SCRIPTS = {
  bash: `${FUNCTION}() {
  local line=\${COMP_LINE:0:COMP_POINT} value _
  local word=\${line##* }
  COMPREPLY=()
  while IFS=$'\\t' read -r value _; do
    COMPREPLY+=("\${value#*=}")
  done < <(${PRODUCT} completion bash --before="\${line% *}" --word="$word" 2>/dev/null)
}
complete -o default -F ${FUNCTION} ${PRODUCT}
`,
  zsh: `#compdef ${PRODUCT}
${FUNCTION}() {
  local -a found
  found=(\${(f)"$(${PRODUCT} completion zsh --before="\${words[1,CURRENT-1]}" --word="$PREFIX" 2>/dev/null)"})
  found=(\${found/$'\\t'/:})
  _describe ${PRODUCT} found || _files
}
if [[ $funcstack[1] == _${PRODUCT} ]]; then ${FUNCTION}; else compdef ${FUNCTION} ${PRODUCT}; fi
`,
  fish: `function ${FUNCTION}
  set -l before (commandline -opc)
  set -l word (commandline -ct)
  ${PRODUCT} completion fish --before="$before" --word="$word" 2>/dev/null
end
complete -c ${PRODUCT} -f -a '(${FUNCTION})'
`,
};

type Candidate = [value: string, description?: string];

function valuesOf(param: Param | undefined, command: Command | undefined, env: Env): string[] {
  const isProfile =
    param?.name === "profile" || (param?.name === "name" && command?.name.startsWith("profile."));
  return isProfile
    ? [...readConfig(env).profiles.keys()]
    : (param?.schema.enum ?? param?.schema.items?.enum ?? []);
}

function candidates(before: string[], word: string, commands: Command[], env: Env): Candidate[] {
  const found = route(before, commands);
  const { command, family, words, stray } = found;
  const params = [...flagsOf(command), ...paramsOf(GLOBAL_FLAGS)];
  const paramOf = (flag?: string) => params.find(({ name }) => `--${flagName(name)}` === flag);
  const values = (param: Param | undefined, prefix = "") =>
    valuesOf(param, command, env).map((value): Candidate => [prefix + value]);

  const awaited = paramOf(before.at(-1));
  if (awaited && awaited.schema.type !== "boolean") return values(awaited);
  const inline = word.match(/^(--[\w-]+)=/);
  if (inline) return values(paramOf(inline[1]), inline[0]);
  if (word.startsWith("-"))
    return params.map(({ name, schema }) => [`--${flagName(name)}`, schema.description]);
  if (command) {
    const { input } = readArguments(found);
    const next = command.positional?.find((name) => !(name in input));
    return values(params.find(({ name }) => name === next));
  }
  if (stray !== undefined) return [];
  const byWord = Map.groupBy(
    family,
    ({ name }) => commandName(name).split(" ")[words.length] as string,
  );
  return [...byWord].map(([next, members]) => [
    next,
    members.length === 1
      ? members[0]?.summary
      : members.map(({ name }) => commandName(name).split(" ")[1]).join(", "),
  ]);
}

export const completion = defineLocal({
  name: "completion",
  summary: "Print the completion script for a shell",
  ownsOutput: true,
  input: {
    shell: choice("The shell", ["bash", "zsh", "fish"]),
    before: optional(text("Used by the script: the words typed so far")),
    word: optional(text("Used by the script: the word to complete")),
  },
  positional: ["shell"],
  examples: { "For bash": { shell: "bash" } },
  async run({ shell, before, word = "" }, { system, commands }) {
    const output =
      before === undefined
        ? SCRIPTS[shell]
        : candidates(before.split(/\s+/).slice(1), word, commands, system.env)
            .filter(([value]) => value.startsWith(word))
            .map((candidate) => `${candidate.join("\t")}\n`)
            .join("");
    await system.stdout.write(output);
    return { data: null };
  },
});
