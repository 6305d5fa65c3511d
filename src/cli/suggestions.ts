import type { Suggest } from "../core/errors.ts";
import { commandLine } from "../core/spelling.ts";
import { catalogue } from "./catalogue.ts";

/** Suggested commands keep `--profile`, so that pasting one asks the same Zabbix. */
export const commandSuggester =
  (profile?: string): Suggest =>
  (name, input) =>
    commandLine(catalogue.find((entry) => entry.name === name) ?? { name }, {
      ...input,
      profile: input?.profile ?? profile,
    });
