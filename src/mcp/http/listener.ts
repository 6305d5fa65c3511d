import { isLoopbackName } from "../../config/environment.ts";
import { invalid } from "../../core/errors.ts";
import { ENV_PREFIX } from "../../core/product.ts";

export interface ListenRequest {
  address: string;
  bearerToken?: string;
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

export function planListener({
  address,
  bearerToken,
  allowRemote,
  trustedOrigins,
  canWrite,
}: ListenRequest): Listener {
  const { hostname, port } = parseAddress(address);
  const isLoopback = isLoopbackName(hostname);
  if (!isLoopback && !allowRemote) {
    throw invalid(
      `${address} is not a loopback address, so other machines could reach it`,
      `use --http 127.0.0.1:${port}, or add --allow-remote and ${SET_BEARER}`,
    );
  }
  if (bearerToken === undefined && allowRemote)
    throw invalid("--allow-remote needs a bearer token", SET_BEARER);
  if (bearerToken === undefined && canWrite) {
    throw invalid(
      "a server that can write needs a bearer token, or any process on this machine could change Zabbix",
      `${SET_BEARER}; or add --read-only, or set allow_write = false`,
    );
  }
  if (bearerToken !== undefined && !/^[!-~]+$/.test(bearerToken))
    throw invalid(
      "the bearer token must be printable ASCII without spaces, to fit in a header",
      SET_BEARER,
    );
  return {
    hostname,
    port,
    isLoopback,
    bearerToken,
    trustedOrigins: (trustedOrigins ?? []).map(parseOrigin),
  };
}
