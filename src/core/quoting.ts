// Names from Zabbix end up in commands that people paste, so whatever a shell would run is quoted.

export type Shell = "posix" | "powershell";

/** In PowerShell, a comma makes a list and a leading `@` expands a variable. */
const BARE: Record<Shell, RegExp> = {
  posix: /^[\w@%+:,./-][\w@%+=:,./-]*$/,
  powershell: /^[\w+:./-][\w@+=:./-]*$/,
};
/** PowerShell takes curly quotes for straight ones. */
const SINGLE_QUOTES = /['\u2018-\u201b]/g;
/** What some shell, cmd included, acts on between double quotes. */
const ACTIVE_IN_DOUBLE_QUOTES = /["$`\\!%\u201c-\u201e]/;

/** Git Bash sets MSYSTEM, and PowerShell on other systems sets PSModulePath. */
export function usualShell(platform: string, env: Record<string, string | undefined>): Shell {
  const isPowerShell = platform === "win32" ? !env.MSYSTEM : Boolean(env.PSModulePath);
  return isPowerShell ? "powershell" : "posix";
}

export const shellQuote = (text: string): string =>
  quoteFor(usualShell(process.platform, Bun.env), text);

export function quoteFor(shell: Shell, text: string): string {
  if (BARE[shell].test(text)) return text;
  // Shells differ over a quote between single quotes, and cmd knows only double ones.
  const needsDouble = shell === "powershell" || text.search(SINGLE_QUOTES) >= 0;
  if (needsDouble && !ACTIVE_IN_DOUBLE_QUOTES.test(text)) return `"${text}"`;
  if (shell === "powershell") return `'${text.replace(SINGLE_QUOTES, "$&$&")}'`;
  // fish reads a backslash before a quote or a backslash as an escape, even between single quotes.
  return `'${text.replace(/'|\\(?=['\\]|$)/g, "'\\$&'")}'`;
}

/** A program's path as the first word of a command. PowerShell would take a quoted one for text. */
export function programPath(path: string): string {
  const quoted = shellQuote(path);
  const needsCall = quoted !== path && usualShell(process.platform, Bun.env) === "powershell";
  return needsCall ? `& ${quoted}` : quoted;
}
