import { Failure } from "../../core/errors.ts";
import type { RpcReply } from "./http.ts";

const REJECTED_TOKEN = /^(Not authori[sz]ed|Session terminated|API token expired)/i;

/** Error codes vary between versions, so the text decides. */
export function apiFailure(
  method: string,
  error: NonNullable<RpcReply["error"]>,
  sentInHeader: boolean,
): Failure {
  const text = String(error.data ?? error.message);
  if (REJECTED_TOKEN.test(text)) {
    const isExpired = /expired/i.test(text);
    const stripped =
      sentInHeader && !isExpired
        ? "; if the token is good, the web server is dropping the Authorization header (for Apache, set 'CGIPassAuth On')"
        : "";
    return new Failure(
      "AUTHENTICATION_FAILED",
      isExpired ? "the API token has expired" : "Zabbix rejected the token",
      {
        suggestion: (suggest) =>
          `create an API token under User settings > API tokens, then run ${suggest("login")}${stripped}`,
      },
    );
  }
  if (/^No permissions|^You do not have permission/i.test(text)) {
    return new Failure("PERMISSION_DENIED", `Zabbix refused ${method}: ${text}`, {
      suggestion:
        "check that the token's user role allows API access and this method, and its host group rights",
    });
  }
  return new Failure("ZABBIX_API_ERROR", `Zabbix refused ${method}: ${text}`);
}

export const headerConflict = (): Failure =>
  new Failure(
    "AUTHENTICATION_FAILED",
    "from Zabbix 7.2 the token needs the Authorization header, which this profile uses for a proxy",
    {
      suggestion:
        "exempt api_jsonrpc.php from HTTP Basic, or have the proxy take another header, set in 'header_files'",
    },
  );

export const headerDropped = (): Failure =>
  new Failure(
    "AUTHENTICATION_FAILED",
    "the token is valid, but the web server drops the Authorization header before Zabbix sees it",
    {
      suggestion:
        "for Apache set 'CGIPassAuth On'; for another server or proxy, pass the header on to PHP",
    },
  );
