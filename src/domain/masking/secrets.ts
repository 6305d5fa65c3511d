// What counts as a secret by its name, and what is plainly not one.
export const MASK = "***";

const SECRET_NAME =
  /pass(?!ive)|pwd|secret|token|key|auth|credential|community|psk|salt|cookie|session|(pin|pw|otp|creds?)(?![a-z])/i;
/** `{$ORACLE.SESSIONS.MAX.WARN}` and `{$DISK.CRIT:"/keycloak"}` are settings, not logins. */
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
