export const MASK = "***";

const SECRET_NAME =
  /pass(?!ive)|pwd|secret|token|key|auth|credential|community|psk|salt|cookie|session|(pin|pw|otp|creds?)(?![a-z])/i;
/** `{$ORACLE.SESSIONS.MAX.WARN}` and `{$DISK.CRIT:"/keycloak"}` are thresholds, whatever they measure. */
const THRESHOLD_NAME =
  /^\{\$[\w.]*[._](MAX|MIN|WARN|CRIT|THRESHOLD|TIMEOUT|TIME|INTERVAL|FREQUENCY|PORT)(:(?:"(?:[^"\\]|\\.)*"|[^}]*))?\}$/;

export const isPlainQuantity = (value: string): boolean =>
  /^-?\d{1,20}(\.\d{1,20})?[KMGTsmhdw]?$/.test(value);

export const suggestsSecret = (macro: string): boolean =>
  SECRET_NAME.test(macro) && !THRESHOLD_NAME.test(macro);

/** Also a mistyped one, such as `90%` or `1,5 GB`, since that is why its trigger fails. */
const QUANTITY = /^\s*[<>=-]?\d{1,20}([.,]\d{1,20})? ?(%|[KMGT]i?[Bb]?|[smhdw]|ms|min|sec)?\s*$/;

/** A macro shows only if it is a quantity and its name does not suggest a secret. */
export function maskMacro(macro: string, value: string | undefined): string {
  if (value === undefined) return MASK;
  return value === "" || (QUANTITY.test(value) && !suggestsSecret(macro)) ? value : MASK;
}

// Built-in keys whose arguments name a thing to measure and never a credential. A user parameter may share a prefix.
const HARMLESS_KEY =
  /^(icmpping(loss|sec)?|net\.if\.\w+|net\.(tcp|udp)\.(listen|port|service(\.perf)?|socket\.count)|perf_counter(_en)?|sensor|service\.info|system\.((cpu|hw|sw|swap)\.[\w.]+|hostname|localtime|stat)|systemd\.unit\.\w+|vfs\.((fs|dev|dir)\.[\w.]+|file\.(cksum|exists|md5sum|size|time))|web\.test\.\w+|vm\.v?memory\.\w+|zabbix)$/;

export const hasOpenArguments = (family: string): boolean => HARMLESS_KEY.test(family);

/** Keys such as `mysql.ping[user,password]` carry credentials, so an argument shows only when it evidently is none. */
export function maskKey(key: string, itemName: string): string {
  const [, family, args] = /^([^[]*)\[(.*)\]$/s.exec(key) ?? [];
  if (family === undefined || args === undefined || hasOpenArguments(family)) return key;
  const shown = args.split(",").map((arg) => {
    const bare = arg.trim().replace(/^"|"$/g, "");
    const isHarmless =
      /^(\d{0,5}|\{[$#]?[\w.]+\})$/.test(bare) ||
      itemName.toLowerCase().includes(bare.toLowerCase());
    return isHarmless ? arg : MASK;
  });
  return `${family}[${shown.join(",")}]`;
}

const URL_TAIL = /(\b[a-z]{2,10}:\/\/[^\s/"']{1,256}\/)[^\s"']+/gi;

/** An address in an error keeps its site; its path may be a key. */
export const maskUrlPaths = (text: string): string => text.replace(URL_TAIL, `$1${MASK}`);

const QUOTED_KEY = /(?<=\/[^/]{0,128}\/)[\w.-]+\[[^\]]*\]/g;

interface FailedItem {
  error: string;
  key_: string;
  name: string;
  preprocessing?: { params: string }[];
  /** A script item's. */
  parameters?: string | { value: string }[];
}

const argumentsOf = ({ parameters }: FailedItem): string[] =>
  Array.isArray(parameters) ? parameters.map(({ value }) => value) : [];

/** The texts whose macros an item's error may quote, expanded. */
export const errorSources = (item: FailedItem): string[] => [
  item.key_,
  ...argumentsOf(item),
  ...(item.preprocessing ?? []).map(({ params }) => params),
];

/** An item's error often quotes its arguments, its preprocessing, an address, or what a macro expanded to. */
export function maskItemError(
  item: FailedItem,
  lookup: (reference: string) => { value?: string } | undefined = () => undefined,
): string {
  const { error, key_, name, preprocessing = [] } = item;
  const shown = maskKey(key_, name);
  const args = key_.split(/[[\],"]/).filter((part) => !shown.includes(part.trim()));
  // A JSONPath or XPath names what was missing, which is the point of the error.
  const steps = preprocessing
    .flatMap(({ params }) => params.split("\n"))
    .filter((text) => text.length > 3 && !/^[$/]/.test(text) && !isPlainQuantity(text));
  const values = (
    errorSources(item)
      .join()
      .match(/\{\$[^}]*\}/g) ?? []
  ).flatMap((macro) => {
    const value = lookup(macro)?.value ?? "";
    return value.length > 3 && maskMacro(macro, value) === MASK ? value : [];
  });
  // A calculated item's error quotes the keys of other items.
  const unquoted = error.replace(QUOTED_KEY, (key) => maskKey(key, name));
  const masked = [
    ...args,
    ...argumentsOf(item).filter((text) => text.length > 3),
    ...steps,
    ...values,
  ]
    .map((secret) => secret.trim())
    .filter(Boolean)
    .reduce((text, secret) => text.replaceAll(secret, MASK), unquoted);
  return maskUrlPaths(masked);
}

/** A link that people follow keeps its path, and loses the query values that could be keys. */
export const maskLink = (url: string): string =>
  url.replace(/([?&#][\w.%-]{1,64}=)([^&#]*)/g, (pair, name: string, value: string) =>
    /^(\d{0,8}|\{[^{}]*\})$/.test(value) ? pair : name + MASK,
  );
