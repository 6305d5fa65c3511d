import { Failure } from "../../core/errors.ts";
import type { RpcReply } from "./http.ts";

type RpcError = NonNullable<RpcReply["error"]>;

const REJECTED_TOKEN = /^(Not authori[sz]ed|Session terminated|API token expired)/i;
/** The codes with which 6.0 and 7.0 report an exception outside any method. */
const FRONTEND_ERROR_CODES = [1, -32603];

const textOf = ({ data, message }: RpcError): string => String(data || message);

export const isFrontendError = (error: RpcError | undefined): error is RpcError =>
  error !== undefined && FRONTEND_ERROR_CODES.includes(error.code);

export const frontendFailure = (error: RpcError): Failure =>
  new Failure("ZABBIX_API_ERROR", `the Zabbix frontend cannot work: ${textOf(error).trim()}`, {
    stage: "api",
    retryable: true,
    suggestion: "check the frontend's database and its error log; this is not about the token",
  });

function tokenFailure(text: string, sentInHeader: boolean): Failure {
  const isExpired = /expired/i.test(text);
  const message = isExpired ? "the API token has expired" : "Zabbix rejected the token";
  const otherwise =
    "; if the token is good, the web server is dropping the Authorization header " +
    "(for Apache, set 'CGIPassAuth On')";
  return new Failure("AUTHENTICATION_FAILED", message, {
    suggestion: (suggest) =>
      `create an API token under User settings > API tokens, then run ${suggest("login")}` +
      (sentInHeader && !isExpired ? otherwise : ""),
  });
}

/** Error codes vary between versions, so the text decides. */
export function apiFailure(method: string, error: RpcError, sentInHeader: boolean): Failure {
  const text = textOf(error);
  if (REJECTED_TOKEN.test(text)) return tokenFailure(text, sentInHeader);
  if (/^No permissions|^You do not have permission/i.test(text)) {
    return new Failure("PERMISSION_DENIED", `Zabbix refused ${method}: ${text}`, {
      suggestion:
        "check that the token's user role allows API access and this method, " +
        "and its host group rights",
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
        "exempt api_jsonrpc.php from HTTP Basic, or have the proxy take another header, " +
        "set in 'header_files'",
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
