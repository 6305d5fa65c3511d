// Why a request failed. Each cause rests on something seen; without that, none is given.
import type { Endpoint } from "../../core/endpoint.ts";
import { Failure, type FailureOptions, messageOf } from "../../core/errors.ts";

const API_PATH = "/api_jsonrpc.php";
const INSECURE = "'insecure = true' in the profile turns the check off";
const PASS_THE_PROXY =
  "have the proxy exempt api_jsonrpc.php, or give it its credentials through 'header_files' " +
  "in the profile";

const NETWORK_CAUSES: [code: RegExp, cause: string][] = [
  [/refused/i, "the connection was refused"],
  [/NOTFOUND|EAI_/, "the name does not resolve"],
  [/RESET|closed/i, "the connection was closed before the reply was complete"],
];

/** How PHP starts a message with `display_errors` on, as HTML or as text. */
const PHP_MESSAGE = /^(?:<br \/>\s*<b>|PHP )?(Warning|Notice|Deprecated|(?:Fatal|Parse) error)[:<]/;
const PASSWORD_FIELD = /<input\b[^>]{0,500}\btype=["']?password/i;
const SIGN_IN_TITLE = /<title>[^<]{0,200}\b(sign|log)[ -]?(in|on)\b/i;

export const apiUrl = (endpoint: Endpoint): string => endpoint.url + API_PATH;

const failedAt =
  (stage: FailureOptions["stage"]) =>
  (message: string, suggestion: string, retryable = false): Failure =>
    new Failure("CONNECTION_FAILED", message, { suggestion, retryable, stage });
const unreachable = failedAt("connection");
const tlsFailed = failedAt("tls");
const failed = failedAt("api");

export const cancelled = (): Failure =>
  new Failure("TIMEOUT", "the call was cancelled", { retryable: true });

const viaProxy = ({ proxyVariable }: Endpoint): string =>
  proxyVariable ? ` (sent through the proxy in ${proxyVariable})` : "";

function tlsFailure(code: string, host: string): Failure | undefined {
  if (/ALTNAME|HOSTNAME_MISMATCH/.test(code)) {
    return tlsFailed(
      `the TLS certificate of ${host} was issued for another name`,
      `use the name that the certificate holds in the URL; ${INSECURE}`,
    );
  }
  const isFromPeer = /ALERT|UNKNOWN_CERTIFICATE_VERIFICATION/.test(code);
  if (/CERT|UNABLE_TO_VERIFY|SELF_SIGNED|ISSUER/.test(code) && !isFromPeer) {
    return tlsFailed(
      `the TLS certificate of ${host} is not trusted (${code})`,
      `set 'ca_file' in the profile, or ZABBIX_AI_CLI_MCP_CA_FILE, to the issuing CA; ${INSECURE}`,
    );
  }
  if (!/TLS|SSL|EPROTO|CERTIFICATE/.test(code)) return undefined;
  return tlsFailed(
    `the TLS handshake with ${host} failed (${code}); this is not about trusting its certificate`,
    "check that the port speaks HTTPS with TLS 1.2 or later, and whether it wants " +
      "'client_cert_file' and 'client_key_file'",
  );
}

/** Names the cause when no reply arrived. */
export function networkFailure(error: unknown, endpoint: Endpoint): Failure {
  const code = String((error as { code?: unknown }).code ?? "");
  const cause = NETWORK_CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? messageOf(error);
  return (
    tlsFailure(code, new URL(endpoint.url).host) ??
    unreachable(
      `cannot reach ${apiUrl(endpoint)}${viaProxy(endpoint)}: ${cause}`,
      "check the URL, the network or VPN, and that the Zabbix web frontend is running",
      true,
    )
  );
}

export const emptyReply = (endpoint: Endpoint): Failure =>
  failed(
    `${apiUrl(endpoint)} gave an empty reply${viaProxy(endpoint)}`,
    "check the URL, and see the frontend's error log",
  );

function redirected(url: string, { origin, pathname }: URL): Failure {
  const target = origin + pathname;
  return failed(
    `${url} redirects to ${target}; redirects are not followed, since they would carry the ` +
      "token elsewhere",
    target.endsWith(API_PATH)
      ? `use ${target.slice(0, -API_PATH.length)} as the URL`
      : `if that is a sign-in page, ${PASS_THE_PROXY}`,
  );
}

function basicRefused({ headers }: Endpoint): Failure {
  const verb = headers.authorization ? "rejected the" : "asks for";
  const message = `a proxy in front of Zabbix ${verb} HTTP Basic credentials`;
  return new Failure("AUTHENTICATION_FAILED", message, {
    suggestion:
      "set 'basic_user' and 'basic_password_file' in the profile; they are separate from the " +
      "Zabbix token",
  });
}

function notFound(endpoint: Endpoint): Failure {
  const { url } = endpoint;
  const other = url.endsWith("/zabbix") ? url.replace(/\/zabbix$/, "") : `${url}/zabbix`;
  const message = `there is no Zabbix API at ${apiUrl(endpoint)} (HTTP 404)`;
  return failed(message, `try ${other} as the URL`);
}

function statusFailure(response: Response, reply: string, endpoint: Endpoint): Failure | undefined {
  const { status, headers } = response;
  const location = URL.parse(headers.get("location") ?? "", apiUrl(endpoint));
  if (status >= 300 && status < 400 && location) return redirected(apiUrl(endpoint), location);
  if (status === 401 && /^basic/i.test(headers.get("www-authenticate") ?? "")) {
    return basicRefused(endpoint);
  }
  if (status === 404) return notFound(endpoint);
  if ([429, 502, 503, 504].includes(status)) {
    const advice = "the frontend or a proxy before it may be busy or restarting; try again shortly";
    return failed(reply, advice, true);
  }
  if (status < 500) return undefined;
  return new Failure("ZABBIX_API_ERROR", reply, {
    suggestion: "see the frontend's error log; if PHP ran out of memory, ask for less",
  });
}

function phpFailure(kind: string, body: string, url: string): Failure {
  const message = `PHP printed a message of its own (${kind}) in the reply from ${url}`;
  if (/Allowed memory size of \d+ bytes exhausted/.test(body)) {
    const suggestion = "ask for less, or raise the frontend's memory_limit";
    return new Failure("ZABBIX_API_ERROR", `${message}: it ran out of memory`, { suggestion });
  }
  const suggestion = "set 'display_errors = Off' in the frontend's php.ini, and see its error log";
  return new Failure("ZABBIX_API_ERROR", message, { suggestion, stage: "api" });
}

/** Names the cause when a reply is not JSON-RPC. It is never quoted: it may echo the request. */
export function replyFailure(response: Response, body: string, endpoint: Endpoint): Failure {
  const url = apiUrl(endpoint);
  const type = response.headers.get("content-type") ?? "no content type";
  const answered = `${url} answered HTTP ${response.status} (${type})`;
  const reply = `${answered}, not JSON-RPC${viaProxy(endpoint)}`;
  const start = body.slice(0, 65_536).trimStart();
  const printed = PHP_MESSAGE.exec(start)?.[1];
  if (printed) return phpFailure(printed, start, url);
  const byStatus = statusFailure(response, reply, endpoint);
  if (byStatus) return byStatus;
  if (response.ok && /^[[{]/.test(start)) {
    const message = `the reply from ${url} is not complete JSON-RPC`;
    return failed(message, "try again; a proxy may have cut it short", true);
  }
  if (PASSWORD_FIELD.test(start) || SIGN_IN_TITLE.test(start)) {
    return failed(`${reply}: it looks like a sign-in page`, PASS_THE_PROXY);
  }
  return failed(
    reply,
    "this is not about the Zabbix token or role: check the URL, and any proxy or firewall in front",
  );
}
