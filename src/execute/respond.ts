import type { Declaration, Result } from "../core/declaration.ts";
import type { Envelope, ErrorBody, Success } from "../core/envelope.ts";
import { Failure, invalid, messageOf, type Suggest } from "../core/errors.ts";
import { type BoundPage, filterDigest, requireOwnCursor } from "../core/paging.ts";
import { ENV_PREFIX } from "../core/product.ts";
import { cleanDeep, cleanText } from "../domain/untrusted.ts";
import { versionWarning } from "../zabbix/client/versions.ts";
import { clockWarning, isNoticeable } from "../zabbix/clock.ts";
import { fitEnvelope, pageMeta } from "./bound.ts";
import { Call, type Caller } from "./call.ts";
import { readInput } from "./input.ts";
import type { Log } from "./settings.ts";

export interface Reply {
  envelope: Envelope;
  image?: Uint8Array;
  forView?: Result["forView"];
  /** The member of the data that holds its rows, where it is not a list itself. */
  rowsIn?: string;
}

/** Anything thrown that is no `Failure` is a defect, and `--debug` shows where it arose. */
export function logDefect(
  log: Log | undefined,
  error: unknown,
  secrets: readonly string[] = [],
): void {
  if (error instanceof Failure || !(error instanceof Error)) return;
  for (const line of (error.stack ?? error.message).split("\n"))
    log?.debug(cleanText(line, secrets));
}

export function errorBody(error: unknown, suggest: Suggest): ErrorBody {
  if (!(error instanceof Failure)) {
    const suggestion =
      "this is a defect in the program; please report it with the command and what --debug prints";
    return { code: "INTERNAL_ERROR", message: messageOf(error), retryable: false, suggestion };
  }
  const { suggestion, retryable = false, details } = error.options;
  return {
    code: error.code,
    message: error.message,
    retryable,
    suggestion: typeof suggestion === "function" ? suggestion(suggest) : suggestion,
    ...details,
  };
}

function limitedRole({ signedIn }: Call): string | undefined {
  const role = signedIn?.session.identity?.role;
  return role === "super_admin" ? undefined : role;
}

const LIMITED_SIGHT =
  "this token is not a Super admin's, and sees only what its user groups may read";

async function success(
  call: Call,
  { data, window }: Result,
  page: BoundPage | undefined,
  started: number,
): Promise<Success> {
  const serverWarning = await call.serverWarning();
  const { profile, session } = call.signedIn ?? {};
  const { version, clockOffset = 0 } = session?.server ?? {};
  const warnings = [
    serverWarning,
    ...call.warnings,
    page?.total === 0 && limitedRole(call) && `Nothing matched, but ${LIMITED_SIGHT}.`,
    profile?.replacedUrl &&
      `This is ${profile.url}, from ${ENV_PREFIX}URL, not the profile's ${profile.replacedUrl}.`,
    version && versionWarning(version),
    clockWarning(clockOffset),
  ];
  return {
    ok: true,
    data,
    warnings: warnings.filter((warning) => typeof warning === "string"),
    meta: {
      ...(page && pageMeta(page)),
      window,
      partial: call.partial,
      server_stopped: serverWarning ? true : undefined,
      zabbix_version: version,
      profile: profile?.name,
      token_role: limitedRole(call),
      clock_offset_seconds: isNoticeable(clockOffset) ? clockOffset : undefined,
      elapsed_ms: Math.round(performance.now() - started),
    },
  };
}

/** The error, with what the call has learnt that bears on it. */
async function failure(call: Call, thrown: unknown): Promise<ErrorBody> {
  const error = errorBody(thrown, call.caller.suggest);
  if (/^(HOST_)?NOT_FOUND$/.test(error.code) && limitedRole(call)) {
    return { ...error, message: `${error.message}; ${LIMITED_SIGHT}` };
  }
  // A failure with a stage is Zabbix's not answering, and asking again would only wait longer.
  const wasAnswered = thrown instanceof Failure && thrown.options.stage === undefined;
  const concernsThePresent = error.code === "TIMEOUT" || error.code === "APPROVAL_REQUIRED";
  const stopped = wasAnswered && concernsThePresent && (await call.serverWarning());
  if (!stopped) return error;
  return { ...error, message: `${stopped} Also, ${error.message}`, server_stopped: true };
}

/** The one path from raw input to a clean, bounded envelope. It never throws. */
export async function respond(
  declaration: Declaration,
  raw: unknown,
  caller: Caller,
  work: (input: Record<string, unknown>, call: Call) => Promise<Result>,
): Promise<Reply> {
  const started = performance.now();
  const { runtime, credential, maxChars, reveals } = caller;
  const call = new Call(caller);
  try {
    const input = readInput(declaration, raw);
    const filter = filterDigest(declaration.name, input);
    requireOwnCursor(input.cursor, filter);
    const result = await work(input, call);
    const page = result.page && { ...result.page, filter };
    const clean = <Value>(value: Value): Value => cleanDeep(value, call.secrets, { reveals });
    const envelope = clean(await success(call, result, page, started));
    if (maxChars && !fitEnvelope(envelope, page, maxChars)) {
      throw invalid(`the answer is larger than ${maxChars} characters`, "ask for fewer fields");
    }
    const forView = result.forView && (() => clean(result.forView?.()));
    return { envelope, image: result.image, forView, rowsIn: page?.field };
  } catch (thrown) {
    const error = await failure(call, thrown);
    if (error.code === "AUTHENTICATION_FAILED") credential.forget();
    logDefect(runtime.settings.log, thrown, call.secrets);
    return { envelope: cleanDeep({ ok: false, error }, call.secrets) };
  }
}
