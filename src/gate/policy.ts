// Who may do what. Every answer comes from the calls and from the settings as they are now, never from a stored plan.

import type { WriteScope } from "../config/config-file.ts";
import type { Profile } from "../config/profile.ts";
import { Failure, type FailureOptions, type Suggest } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";
import { shellQuote } from "../core/spelling.ts";
import type { ApiCall } from "../domain/change.ts";
import { isPlainQuantity } from "../domain/secrets.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Reader } from "../zabbix/client/reader.ts";
import { erasesLostItems } from "../zabbix/discovery.ts";
import { type Assessment, assessCall, type Fields, rowsOf } from "./methods.ts";
import { approveCommand, confirmation, type Plan } from "./plan.ts";

/** `thresholds.set` has checked that its macro is a trigger's number, which can redirect nothing. */
const setsThreshold = (operation: string, { method, params }: ApiCall): boolean =>
  operation === "thresholds.set" &&
  (method === "usermacro.delete" ||
    (/^usermacro\.(create|update)$/.test(method) &&
      isPlainQuantity(String((params as Fields).value))));

/** `operation` is the one that the calls came from; for an undo, the one undone. */
export async function assess(
  zabbix: Reader,
  operation: string,
  calls: ApiCall[],
): Promise<Assessment> {
  const parts = await Promise.all(
    calls.map(async (call): Promise<Assessment> => {
      const part = assessCall(call, { raw: operation === "api.call" });
      if (setsThreshold(operation, call)) return { ...part, person: undefined };
      const mayErase = call.method === "discoveryrule.update" && part.risk === "destructive";
      if (mayErase && (await erasesLostItems(zabbix, rowsOf(call.params) as Fields[])))
        return {
          ...part,
          person: "it deletes items that are already lost, and their history, sooner",
        };
      return part;
    }),
  );
  const [{ scope }] = parts as [Assessment];
  if (parts.some((part) => part.scope !== scope))
    throw new Error("a plan holds calls of different scopes");
  return {
    scope,
    risk: parts.some(({ risk }) => risk === "destructive") ? "destructive" : "write",
    person: parts.find(({ person }) => person)?.person,
  };
}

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
const awaitingPerson = (plan: Plan, command: string, alternative = ""): FailureOptions => ({
  suggestion: `a person can review and apply it with: ${command}${alternative}`,
  details: {
    plan_id: plan.id,
    summary: plan.description.summary,
    approve_command: command,
    expires_at: rfc3339(plan.expiresAt),
  },
});

export type Consent = { by: "mcp-write" } | { by: "cli-apply" | "approve"; confirm?: string };

export function requireConsent(
  plan: Plan,
  { risk, person }: Assessment,
  consent: Consent,
  profile: Profile,
  suggest: Suggest,
): void {
  const command = approveCommand(plan, suggest);
  const expected = confirmation(plan.description);
  const confirm = consent.by === "mcp-write" ? undefined : consent.confirm;
  const refuse = (message: string): Failure => {
    const flag = consent.by === "mcp-write" ? "" : `, or add --confirm ${shellQuote(expected)}`;
    return new Failure(
      "APPROVAL_REQUIRED",
      `${message}; nothing was changed`,
      awaitingPerson(plan, command, flag),
    );
  };
  if (consent.by !== "approve" && !profile.allowWrite)
    throw new Failure("WRITE_DISABLED", writesOff(profile), awaitingPerson(plan, command));
  if (confirm !== undefined && confirm !== expected)
    throw refuse(`'${confirm}' is not this plan's target, '${expected}'`);
  if (confirm !== undefined) return;
  if (consent.by === "approve" && risk === "destructive")
    throw refuse("a destructive plan needs its target named back");
  if (consent.by !== "approve" && person)
    throw refuse(`this change needs a person, because ${person}`);
}

export const writesOff = ({ name }: Profile): string =>
  `allow_write is off for profile '${name}'; nothing was changed`;
