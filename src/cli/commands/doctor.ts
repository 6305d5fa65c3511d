import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { configPath, ENVIRONMENT_PROFILE } from "../../config/config-file.ts";
import { findToken } from "../../config/credentials.ts";
import { isLoopback, stateDir } from "../../config/environment.ts";
import type { Profile } from "../../config/profile.ts";
import { plural } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import type { Ui } from "../../core/ui.ts";
import { serverAlarm, serverBreak } from "../../domain/watch/server.ts";
import type { Call } from "../../execute/call.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { versionWarning } from "../../zabbix/client/versions.ts";
import { clockWarning } from "../../zabbix/clock.ts";
import { serverState } from "../../zabbix/watch/server.ts";
import { defineLocal } from "../command.ts";

interface Check {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
}

type Finding = Omit<Check, "name">;

const ok = (detail: string): Finding => ({ status: "ok", detail });
const warning = (detail: string): Finding => ({ status: "warning", detail });

/** Lets the network be checked when there is no token yet. */
const NO_TOKEN = "0".repeat(64);

const READS = [
  "problem",
  "event",
  "trigger",
  "item",
  "maintenance",
  "alert",
  "action",
  "mediatype",
  "proxy",
  "auditlog",
];

async function checkRole(zabbix: Reader, hosts: number): Promise<Finding> {
  const identity = await zabbix.identity();
  const answers = await Promise.all(
    READS.map((object) => zabbix.list(object, { limit: 1 }).catch(({ code }: Failure) => code)),
  );
  const refused = READS.filter((_, index) => answers[index] === "PERMISSION_DENIED").map(
    (object) => `${object}.get`,
  );
  const limits = [
    hosts === 0 &&
      "it can read no host: give one of its user groups read permission on host groups",
    identity?.role !== "super_admin" &&
      "it sees only the host groups granted to it, and not other people's alerts, media or " +
        "actions, so 'alert why' may answer not_visible",
    refused.length > 0 && `it may not call ${refused.join(", ")}`,
  ].filter(Boolean);
  const role = identity?.role.replace("_", " ") ?? "unknown type";
  const summary = `${role}, ${plural(hosts, "host")} visible`;
  return limits.length > 0 ? warning(`${summary}; ${limits.join("; ")}`) : ok(summary);
}

function checkStateFolder(folder: string): Finding {
  let nearest = folder;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    accessSync(nearest, constants.W_OK);
    if (statSync(nearest).isDirectory()) return ok(folder);
  } catch {
    // Reported below.
  }
  return warning(
    `${folder} is not writable: reads work, and changes are refused; set ZABBIX_AI_CLI_MCP_STATE_DIR`,
  );
}

function checkTls({ url, settings }: Profile): Finding {
  if (url.startsWith("https:"))
    return settings.insecure
      ? warning("the certificate is not checked")
      : ok("certificate trusted");
  return isLoopback(url)
    ? ok("not used, on loopback")
    : warning("not used: the token travels unencrypted");
}

function writeMode({ allowWrite, scopes }: Profile): string {
  if (scopes.length === 0) return "read-only: no scopes";
  const mode = allowWrite ? "may be applied directly" : "need a person's approval";
  return `changes ${mode}: ${scopes.join(", ")}`;
}

/** The tool works without the server, so a stopped one fails this check and not the command. */
async function checkServer(call: Call, zabbix: Reader, clockOffset: number): Promise<Finding> {
  const now = Math.floor(Date.now() / 1000) + clockOffset;
  const state = await serverState({ zabbix, now });
  if (state.running) return ok(state.inferred ? "running, as data is arriving" : "running");
  if (state.clocksDisagree)
    return warning("not known: it is running by this machine's clock; check the web server's");
  if (state.running === null)
    return warning(
      "not known: this token may not read the HA nodes, and sees no polled item that would tell",
    );
  const stopped = serverBreak(state, now);
  call.warn(serverAlarm(stopped));
  return { status: "failed", detail: `${stopped.finding}. ${stopped.fix}` };
}

/** The checks so far, and the name of the one under way, under which a failure is listed. */
class Checklist {
  readonly checks: Check[] = [];
  current = "settings";

  add(name: string, finding: Finding): void {
    this.checks.push({ name, ...finding });
  }
}

/** The steps up to Zabbix's version, which need no token. Returns the offset of its clock. */
async function checkReach(zabbix: Reader, profile: Profile, list: Checklist): Promise<number> {
  const server = await zabbix.server().catch((error: Failure) => error);
  const stage = server instanceof Failure ? (server.options.stage ?? "api") : undefined;
  list.current = stage === "api" ? "api version" : (stage ?? "token");
  if (stage !== "connection") list.add("connection", ok("reached"));
  if (stage !== "connection" && stage !== "tls") list.add("tls", checkTls(profile));
  if (server instanceof Failure) throw server;
  const tooNew = versionWarning(server.version);
  list.add("api version", tooNew ? warning(tooNew) : ok(`Zabbix ${server.version}`));
  return server.clockOffset;
}

async function checkToken(zabbix: Reader, source: string, list: Checklist): Promise<void> {
  const hosts = await zabbix.count("host", {}).catch((error: Failure) => error);
  if (hosts instanceof Failure && hosts.code !== "PERMISSION_DENIED") throw hosts;
  list.add("token", ok(`of ${(await zabbix.identity())?.username ?? "a user"}, from ${source}`));
  list.current = "role";
  if (hosts instanceof Failure) throw hosts;
  list.add("role", await checkRole(zabbix, hosts));
}

async function checkAll(call: Call, list: Checklist): Promise<void> {
  const { runtime } = call.caller;
  const { env, token: fromStdin } = runtime.settings;
  const profile = runtime.profile();
  const isFileless = profile.name === ENVIRONMENT_PROFILE;
  list.add(
    "settings",
    ok(isFileless ? "from the environment" : `profile ${profile.name} in ${configPath(env)}`),
  );
  list.add("url", ok(`${profile.url}/api_jsonrpc.php`));

  const token = await findToken(env, profile, fromStdin).catch((error: Error) => error);
  list.current = "tls";
  const zabbix = call.readerFor(profile, token instanceof Error ? NO_TOKEN : token.value);
  const clockOffset = await checkReach(zabbix, profile, list);
  if (token instanceof Error) throw token;
  await checkToken(zabbix, token.source, list);

  list.add("zabbix server", await checkServer(call, zabbix, clockOffset));
  const skew = clockWarning(clockOffset);
  list.add("clock", skew ? warning(skew) : ok("within a minute of Zabbix's"));
  list.add("state folder", checkStateFolder(stateDir(env)));
  list.add("write mode", ok(writeMode(profile)));
}

function checklist(checks: Check[], ui: Ui): string {
  const marks = {
    ok: ui.paint("green", "✓"),
    warning: ui.paint("yellow", "!"),
    failed: ui.paint("red", "✗"),
  };
  return ui.table(checks, {
    Check: ({ status, name }) => `${marks[status]} ${name}`,
    Result: ({ detail }) => detail,
  });
}

export const doctor = defineLocal({
  name: "doctor",
  summary: "Check each step from the settings to Zabbix, and name the first that fails",
  input: {},
  examples: { "When nothing works": {} },
  async run(_input, { call }) {
    const list = new Checklist();
    const { checks } = list;
    try {
      await checkAll(call, list);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      list.add(list.current, { status: "failed", detail: error.message });
      throw new Failure(error.code, error.message, { ...error.options, details: { checks } });
    }
    return { data: { checks } };
  },
  view: ({ checks }, ui) => [checklist(checks, ui)],
  viewFailure: ({ checks }, ui) => Array.isArray(checks) && checklist(checks, ui),
});
