// Who may do what, by the settings as they are now.
import type { WriteScope } from "../config/config-file.ts";
import type { Profile } from "../config/profile.ts";
import { Failure, type FailureOptions, type Suggest } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";
import { shellQuote } from "../core/quoting.ts";
import { type ApiCall, pick } from "../domain/change.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Reader } from "../zabbix/client/reader.ts";
import type { Risk } from "./methods.ts";
import { approveCommand, confirmation, PARAMS_FILE, type Plan } from "./plan.ts";
import { DEFAULT_LIMITS, type Limits, type Need } from "./rule.ts";

/** How a plan's calls class it here and now, whatever the stored plan says of itself. */
export interface Verdict {
  scope: WriteScope;
  risk: Risk;
  need?: Need;
}

export const limitsOf = ({ settings }: Profile): Limits => ({
  ...DEFAULT_LIMITS,
  ...pick(settings, Object.keys(DEFAULT_LIMITS)),
});

export function requireScope({ name, scopes, settings }: Profile, scope: WriteScope): void {
  if (scopes.includes(scope)) return;
  const cause = settings.scopes ? "" : ": writes are off, and it names no scopes";
  throw new Failure("SCOPE_NOT_GRANTED", `profile '${name}' lacks the '${scope}' scope${cause}`, {
    suggestion: (suggest) =>
      settings.url
        ? `a person can grant it with ${suggest("profile.scopes", { add: [scope], profile: name })}`
        : `to plan changes for approval, a person can make a profile with ${suggest("login", { scopes: [scope] })}`,
  });
}

/** Zabbix gives one answer for every missing right, and only once the change is sent. */
export async function requireRole(zabbix: Reader, calls: ApiCall[]): Promise<void> {
  const { role } = (await zabbix.identity()) ?? {};
  for (const { method } of calls) {
    const needsSuper = /^(mediatype|proxy|proxygroup)\.|global$|group\.create$/.test(method);
    const needsAdmin = !/^(event|task|service)\./.test(method);
    if ((role === "user" && needsAdmin) || (role === "admin" && needsSuper)) {
      throw new Failure(
        "PERMISSION_DENIED",
        `${method} needs the token of ${needsSuper ? "a Super admin" : "an Admin"}`,
        {
          suggestion: "use a profile whose Zabbix user has that type of role",
        },
      );
    }
  }
}

export function requireSameZabbix(plan: Plan, { name, url }: Profile): void {
  if (plan.profile === name && plan.url === url) return;
  throw new Failure(
    "PLAN_PRECONDITION_FAILED",
    `plan ${plan.id} was made for profile '${plan.profile}' at ${plan.url}, not for '${name}' at ${url}`,
    {
      suggestion:
        plan.profile === name
          ? `if that is the Zabbix you mean, set ${ENV_PREFIX}URL to ${plan.url}, with a token for it`
          : `use --profile ${plan.profile}`,
    },
  );
}

const CLOSED: Record<Exclude<Plan["status"], "planned" | "expired">, string> = {
  rejected: "was rejected",
  stale: "no longer fitted what is in Zabbix",
  applying: "has been taken up by another process",
  applied: "has already been applied",
  partly_applied: "has already been applied in part",
  failed: "has already been sent, and Zabbix refused it",
  unknown: "has already been sent, and its outcome is unknown",
};

export function requireOpen({ id, status, expiresAt }: Plan): void {
  if (status === "planned") return;
  if (status === "expired")
    throw new Failure("PLAN_EXPIRED", `plan ${id} expired at ${rfc3339(expiresAt)}`, {
      suggestion: "make a new plan",
    });
  throw new Failure(
    "PLAN_PRECONDITION_FAILED",
    `plan ${id} ${CLOSED[status]}; a plan runs at most once`,
    {
      suggestion: (suggest) => `see ${suggest("plans.show", { plan_id: id })}`,
      details: { plan_id: id, status },
    },
  );
}

/** For a refusal that leaves the plan open to a person. */
function awaitingPerson(plan: Plan, suggest: Suggest, alternative = ""): FailureOptions {
  const command = approveCommand(plan, suggest);
  const needsFile = plan.request && command.includes(`@${PARAMS_FILE}`);
  const first = needsFile ? `save this call's params as ${PARAMS_FILE}, then ` : "";
  return {
    suggestion: `a person can ${first}review and apply it with: ${command}${alternative}`,
    details: {
      plan_id: plan.id,
      summary: plan.description.summary,
      notes: plan.description.notes,
      approve_command: command,
      expires_at: rfc3339(plan.expiresAt),
    },
  };
}

export type Consent =
  | { by: "mcp-write"; confirm?: never }
  | { by: "cli-apply" | "approve" | "chat-approve"; confirm?: string };

/** What stands against a consent that comes without the plan's confirm text. */
function objection({ risk, need }: Verdict, { by }: Consent): string | undefined {
  if (by === "chat-approve") return "the plan's confirm text was not given";
  if (by === "approve") {
    return risk === "destructive" ? "a destructive plan needs its confirm text" : undefined;
  }
  const isEnough = need === undefined || (by === "cli-apply" && !need.isGrave);
  return isEnough ? undefined : `this change needs a person, because ${need.reason}`;
}

export function requireConsent(
  plan: Plan,
  verdict: Verdict,
  consent: Consent,
  profile: Profile,
  suggest: Suggest,
): void {
  const { by, confirm } = consent;
  if (by !== "approve" && !profile.allowWrite) {
    throw new Failure("WRITE_DISABLED", writesOff(profile), awaitingPerson(plan, suggest));
  }
  const expected = confirmation(plan.description);
  if (confirm === expected) return;
  const isAtShell = by === "cli-apply" || by === "approve";
  // What a person typed into a chat's form is not for the model to read.
  const mismatch = isAtShell
    ? `'${confirm}' is not this plan's confirm text, '${expected}'`
    : "the answer was not this plan's confirm text";
  const problem = confirm === undefined ? objection(verdict, consent) : mismatch;
  if (problem === undefined) return;
  const flag = isAtShell ? `, or add --confirm ${shellQuote(expected)}` : "";
  const options = awaitingPerson(plan, suggest, flag);
  throw new Failure("APPROVAL_REQUIRED", `${problem}; nothing was changed`, options);
}

export const writesOff = ({ name }: Profile): string =>
  `allow_write is off for profile '${name}'; nothing was changed`;
