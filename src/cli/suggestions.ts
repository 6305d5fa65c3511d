import { ENVIRONMENT_PROFILE } from "../config/config-file.ts";
import type { Suggest } from "../core/errors.ts";
import { commandLine } from "../core/spelling.ts";
import { catalogue } from "./catalogue.ts";

/** Suggested commands keep `--profile`, so that pasting one asks the same Zabbix. */
export const commandSuggester =
  (profile?: string): Suggest =>
  (name, input) => {
    const command = catalogue.find((entry) => entry.name === name) ?? { name };
    // Nothing can be stored under that name.
    const kept = name === "login" && profile === ENVIRONMENT_PROFILE ? undefined : profile;
    return commandLine(command, { ...input, profile: input?.profile ?? kept });
  };
