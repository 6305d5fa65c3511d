import { isLoopbackName } from "../../config/environment.ts";
import type { Listener } from "./listener.ts";

/** JSON-RPC leaves this code to servers. */
const REFUSED = -32000;

export const refusal = (
  status: number,
  message: string,
  headers?: Record<string, string>,
): Response =>
  Response.json(
    { jsonrpc: "2.0", id: null, error: { code: REFUSED, message } },
    { status, headers },
  );

/**
 * Keeps web pages out: one on another origin, and one whose own name was made to resolve to
 * loopback.
 */
export function refuseForeign(
  { headers }: Request,
  { isLoopback, trustedOrigins }: Listener,
): Response | undefined {
  const target = URL.parse(`http://${headers.get("host") ?? ""}`);
  const isLocal = target !== null && isLoopbackName(target.hostname);
  // A remote server goes by any name, and its bearer token is what a rebound page lacks.
  if (
    isLoopback &&
    !isLocal &&
    !trustedOrigins.some(({ hostname }) => hostname === target?.hostname)
  )
    return refusal(
      403,
      "the Host header is not a loopback name; behind a proxy, give its address as --trusted-origin",
    );
  const origin = headers.get("origin");
  const isOwn = isLocal && origin === target.origin;
  if (origin !== null && !isOwn && !trustedOrigins.some((trusted) => trusted.origin === origin))
    return refusal(403, "the Origin header is not trusted; see --trusted-origin");
  return undefined;
}

/** Digests have one length, so the comparison tells nothing of the token's either. */
const sameSecret = (given: string, wanted: string): boolean =>
  crypto.timingSafeEqual(Bun.SHA256.hash(given), Bun.SHA256.hash(wanted));

export const bearerOf = ({ headers }: Request): string | undefined =>
  headers.get("authorization")?.match(/^Bearer +(\S+)$/i)?.[1];

export const unauthorised = (message: string): Response =>
  refusal(401, message, { "www-authenticate": "Bearer" });

export function refuseStranger(request: Request, { bearerToken }: Listener): Response | undefined {
  if (bearerToken === undefined || sameSecret(bearerOf(request) ?? "", bearerToken))
    return undefined;
  return unauthorised(
    "send this server's bearer token, not the Zabbix token, as 'Authorization: Bearer TOKEN'",
  );
}
