import type { Endpoint } from "../../core/endpoint.ts";
import { Failure, type FailureOptions, messageOf } from "../../core/errors.ts";

export const apiUrl = (endpoint: Endpoint): string => `${endpoint.url}/api_jsonrpc.php`;

const failedAt =
  (stage: FailureOptions["stage"]) =>
  (message: string, suggestion: string, retryable = false): Failure =>
    new Failure("CONNECTION_FAILED", message, { suggestion, retryable, stage });
const [unreachable, tlsFailed, failed] = [failedAt("connection"), failedAt("tls"), failedAt("api")];

export const cancelled = (): Failure =>
  new Failure("TIMEOUT", "the call was cancelled", { retryable: true });

const viaProxy = ({ proxyVariable }: Endpoint): string =>
  proxyVariable ? ` (sent through the proxy in ${proxyVariable})` : "";

/** Names the cause when no reply arrived. */
export function networkFailure(error: unknown, endpoint: Endpoint): Failure {
  const code = String((error as { code?: unknown }).code ?? "");
  const { host } = new URL(endpoint.url);
  if (/ALTNAME|HOSTNAME_MISMATCH/.test(code)) {
    return tlsFailed(
      `the TLS certificate of ${host} was issued for another name`,
      "use the name that the certificate holds in the URL; 'insecure = true' in the profile turns the check off",
    );
  }
  if (
    /CERT|UNABLE_TO_VERIFY|SELF_SIGNED|ISSUER/.test(code) &&
    !/ALERT|UNKNOWN_CERTIFICATE_VERIFICATION/.test(code)
  ) {
    return tlsFailed(
      `the TLS certificate of ${host} is not trusted (${code})`,
      "set 'ca_file' in the profile, or ZABBIX_AI_CLI_MCP_CA_FILE, to the issuing CA; 'insecure = true' in the profile turns the check off",
    );
  }
  if (/TLS|SSL|EPROTO|CERTIFICATE/.test(code)) {
    return tlsFailed(
      `the TLS handshake with ${host} failed (${code}); this is not about trusting its certificate`,
      "check that the port speaks HTTPS with TLS 1.2 or later, and whether it wants 'client_cert_file' and 'client_key_file'",
    );
  }
  const cause = /refused/i.test(code)
    ? "the connection was refused"
    : /NOTFOUND|EAI_/.test(code)
      ? "the name does not resolve"
      : /RESET|closed/i.test(code)
        ? "the connection was closed before the reply was complete"
        : messageOf(error);
  return unreachable(
    `cannot reach ${apiUrl(endpoint)}${viaProxy(endpoint)}: ${cause}`,
    "check the URL, the network or VPN, and that the Zabbix web frontend is running",
    true,
  );
}

/** Names the cause when a reply arrived but is not JSON-RPC. Its body is never quoted: it may echo the request. */
export function replyFailure(response: Response, body: string, endpoint: Endpoint): Failure {
  const { status, headers } = response;
  const url = apiUrl(endpoint);
  const reply = `${url} answered HTTP ${status} (${headers.get("content-type") ?? "no content type"}), not JSON-RPC${viaProxy(endpoint)}`;
  const location = URL.parse(headers.get("location") ?? "", url);
  if (status >= 300 && status < 400 && location) {
    const target = location.origin + location.pathname;
    return failed(
      `${url} redirects to ${target}; redirects are not followed, since they would carry the token elsewhere`,
      target.endsWith("/api_jsonrpc.php")
        ? `use ${target.replace("/api_jsonrpc.php", "")} as the URL`
        : "if that is a sign-in page, have the proxy exempt api_jsonrpc.php or give it its credentials through 'header_files' in the profile",
    );
  }
  if (status === 401 && /^basic/i.test(headers.get("www-authenticate") ?? "")) {
    const verb = endpoint.headers.authorization ? "rejected the" : "asks for";
    return new Failure(
      "AUTHENTICATION_FAILED",
      `a proxy in front of Zabbix ${verb} HTTP Basic credentials`,
      {
        suggestion:
          "set 'basic_user' and 'basic_password_file' in the profile; they are separate from the Zabbix token",
      },
    );
  }
  if (status === 404) {
    const other = endpoint.url.endsWith("/zabbix")
      ? endpoint.url.slice(0, -7)
      : `${endpoint.url}/zabbix`;
    return failed(`there is no Zabbix API at ${url} (HTTP 404)`, `try ${other} as the URL`);
  }
  if (status === 429 || (status >= 502 && status <= 504)) {
    return failed(
      reply,
      "the frontend or a proxy before it is busy or restarting; try again shortly",
      true,
    );
  }
  if (status >= 500) {
    return new Failure("ZABBIX_API_ERROR", reply, {
      suggestion:
        "an empty HTTP 500 usually means that PHP ran out of memory: ask for less, or see the frontend's error log",
    });
  }
  if (response.ok && /^\s*[[{]/.test(body)) {
    return failed(
      `the reply from ${url} is not complete JSON-RPC`,
      "try again; a proxy may have cut it short",
      true,
    );
  }
  if (/type=["']?password|sign[ -]?in|log[ -]?in/i.test(body.slice(0, 65536))) {
    return failed(
      `${reply}: it looks like a sign-in page`,
      "have the proxy exempt api_jsonrpc.php, or give it its credentials through 'header_files' in the profile",
    );
  }
  return failed(
    reply,
    "this is not about the Zabbix token or role: check the URL, any proxy or firewall in front, and that the frontend reaches its database",
  );
}
