import { isLoopbackName } from "../../config/environment.ts";
import { invalid } from "../../core/errors.ts";
import { ENV_PREFIX } from "../../core/product.ts";

export interface ListenRequest {
  address: string;
  bearerToken?: string;
  callerTokens?: boolean;
  allowRemote?: boolean;
  trustedOrigins?: string[];
  canWrite: boolean;
}

/** Where the server listens, and whom it answers. */
export interface Listener {
  hostname: string;
  port: number;
  isLoopback: boolean;
  bearerToken?: string;
  trustedOrigins: URL[];
}

const SHORTEST_BEARER = 16;
const SET_BEARER = `set ${ENV_PREFIX}BEARER_TOKEN to a long random value`;

/** `8000` is loopback; `:8000`, as everywhere, is every interface. */
function parseAddress(address: string): { hostname: string; port: number } {
  const [, host = "127.0.0.1", port] =
    address.match(/^(?:([\w.-]*|\[[\da-f:.]+\]):)?(\d{1,5})$/i) ?? [];
  const url = port === undefined ? null : URL.parse(`http://${host || "0.0.0.0"}:${port}`);
  if (!url) throw invalid(`--http takes HOST:PORT, not '${address}'`, "use --http 127.0.0.1:8000");
  return {
    hostname: url.hostname === "localhost" ? "127.0.0.1" : url.hostname,
    port: Number(port),
  };
}

function parseOrigin(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !text.includes("*"))
    return url;
  throw invalid(
    `'${text}' is not an origin`,
    "give a scheme and a host, such as https://mcp.example.com",
  );
}

function checkBearerToken(token: string): void {
  if (!/^[!-~]+$/.test(token)) {
    throw invalid(
      "the bearer token must be printable ASCII without spaces, to fit in a header",
      SET_BEARER,
    );
  }
  if (token.length < SHORTEST_BEARER) {
    throw invalid(
      `a bearer token of under ${SHORTEST_BEARER} characters can be guessed`,
      SET_BEARER,
    );
  }
}

function checkAdmission({ bearerToken, callerTokens, allowRemote, canWrite }: ListenRequest): void {
  if (callerTokens && bearerToken !== undefined) {
    throw invalid(
      "with --caller-tokens each caller sends a Zabbix token, so there is no shared bearer token",
      `drop --bearer-token, and unset ${ENV_PREFIX}BEARER_TOKEN`,
    );
  }
  if (callerTokens) return;
  if (bearerToken !== undefined) {
    checkBearerToken(bearerToken);
    return;
  }
  if (allowRemote) {
    throw invalid("--allow-remote needs a bearer token", `${SET_BEARER}, or add --caller-tokens`);
  }
  if (canWrite) {
    throw invalid(
      "a server that can write needs a bearer token, or any process on this machine could change Zabbix",
      `${SET_BEARER}; or add --caller-tokens or --read-only, or set allow_write = false`,
    );
  }
}

export function planListener(request: ListenRequest): Listener {
  const { address, bearerToken, allowRemote, trustedOrigins = [] } = request;
  const { hostname, port } = parseAddress(address);
  const isLoopback = isLoopbackName(hostname);
  if (!isLoopback && !allowRemote) {
    throw invalid(
      `${address} is not a loopback address, so other machines could reach it`,
      `use --http 127.0.0.1:${port}, or add --allow-remote and ${SET_BEARER}`,
    );
  }
  checkAdmission(request);
  return {
    hostname,
    port,
    isLoopback,
    bearerToken,
    trustedOrigins: trustedOrigins.map(parseOrigin),
  };
}
