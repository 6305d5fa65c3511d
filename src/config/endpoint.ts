import type { Endpoint } from "../core/endpoint.ts";
import { invalid } from "../core/errors.ts";
import { configDir, type Env, proxyVariableFor, variable } from "./environment.ts";
import { readBytes, readText, settingPath } from "./files.ts";
import type { Profile } from "./profile.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

/** Reads the files that a profile points to. `secrets` are the values that no output may hold. */
export function loadEndpoint(
  env: Env,
  { url, settings }: Pick<Profile, "url" | "settings">,
  timeoutSeconds: number | undefined,
): { endpoint: Endpoint; secrets: string[] } {
  const read = (path: string, what: string): string =>
    readText(settingPath(configDir(env), path), what).trim();
  const readPem = (path: string | undefined, what: string): string | undefined => {
    const pem = path && readBytes(settingPath(configDir(env), path), what).toString();
    if (pem === undefined || pem.includes("-----BEGIN ")) return pem;
    throw invalid(
      `${what} ${path} is not in PEM format`,
      "it must hold a block that starts with -----BEGIN; if it is DER, convert it with openssl x509 -inform der",
    );
  };

  const secretHeaders = Object.entries(settings.header_files ?? {}).map(([name, path]) => [
    name,
    read(path, "the header file"),
  ]);
  if (settings.basic_user !== undefined) {
    const password = settings.basic_password_file
      ? read(settings.basic_password_file, "the password file")
      : "";
    secretHeaders.push([
      "authorization",
      `Basic ${Buffer.from(`${settings.basic_user}:${password}`).toString("base64")}`,
    ]);
  }
  const headers = [...Object.entries(settings.headers ?? {}), ...secretHeaders] as [
    string,
    string,
  ][];
  const broken = headers.find(([name, value]) => !/^[\w-]+$/.test(name) || !/^[ -~]*$/.test(value));
  if (broken)
    throw invalid(
      `header '${broken[0]}' must have a plain name and one line of ASCII as its value`,
    );

  const caFile = variable(env, "CA_FILE");
  return {
    endpoint: {
      url,
      timeoutSeconds: timeoutSeconds ?? settings.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS,
      headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])),
      tls: {
        ca: readPem(caFile ? settingPath(".", caFile) : settings.ca_file, "the CA file"),
        cert: readPem(settings.client_cert_file, "the client certificate"),
        key: readPem(settings.client_key_file, "the client key"),
        insecure: settings.insecure,
      },
      proxyVariable: proxyVariableFor(env, url),
    },
    secrets: secretHeaders.map(([, value]) => value as string).filter((value) => value.length >= 8),
  };
}
