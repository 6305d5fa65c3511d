// An MCP client starts its server with an environment of its own, so the shell in which a person
// approves may lack the server's state folder, URL and token.
import { ENVIRONMENT_PROFILE } from "../../config/config-file.ts";
import { stateDir, variable } from "../../config/environment.ts";
import { Failure } from "../../core/errors.ts";
import { ENV_PREFIX } from "../../core/product.ts";
import { cleanText } from "../../domain/untrusted.ts";
import { Call } from "../../execute/call.ts";
import { openStore } from "../../execute/change.ts";
import { Runtime } from "../../execute/runtime.ts";
import type { Settings } from "../../execute/settings.ts";
import type { Plan } from "../../gate/plan.ts";
import type { Shell } from "../command.ts";
import { ask } from "../prompts.ts";

function withVariable(shell: Shell, name: string, value: string, more?: Partial<Settings>): Shell {
  const { settings } = shell.runtime;
  const env = { ...settings.env, [ENV_PREFIX + name]: value };
  const runtime = new Runtime({ ...settings, env, usesHints: false, ...more });
  const call = new Call({ ...shell.call.caller, runtime, credential: runtime.credential });
  return { ...shell, runtime, call };
}

async function lookIn(planId: string, shell: Shell) {
  const store = await openStore(shell.runtime);
  return { plan: await store.get(planId), store, shell };
}

/** Looks in this shell's state folder, and then in the one that an empty environment gives. */
export async function locatePlan(planId: string, shell: Shell) {
  return lookIn(planId, shell).catch((error) => {
    const isMissing = error instanceof Failure && error.code === "PLAN_NOT_FOUND";
    if (!isMissing || variable(shell.runtime.settings.env, "STATE_DIR")) throw error;
    return lookIn(planId, withVariable(shell, "STATE_DIR", stateDir({})));
  });
}

async function askForToken({ id, url }: Plan, { interactive }: Shell): Promise<string> {
  if (!interactive) {
    const message = `plan ${id} was made with no stored profile, and this shell lacks its token`;
    throw new Failure("NO_PROFILE", message, {
      suggestion: `set ${ENV_PREFIX}TOKEN to your token for ${url}, or run this at a terminal`,
    });
  }
  const message = `Your API token for ${cleanText(url)} (it is not stored)`;
  return (await ask((prompts, streams) => prompts.password({ message, ...streams })))?.trim() ?? "";
}

/** A plan that was made from the URL and token variables names its Zabbix itself. */
export async function withConnection(plan: Plan, shell: Shell): Promise<Shell> {
  const { env, token, profile = ENVIRONMENT_PROFILE } = shell.runtime.settings;
  const isOfVariables = plan.profile === ENVIRONMENT_PROFILE && profile === ENVIRONMENT_PROFILE;
  if (!isOfVariables || variable(env, "URL")) return shell;
  const hasToken = token ?? variable(env, "TOKEN") ?? variable(env, "TOKEN_FILE");
  const given = hasToken ? token : await askForToken(plan, shell);
  return withVariable(shell, "URL", plan.url, { profile, token: given });
}
