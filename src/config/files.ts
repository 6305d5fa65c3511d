import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { invalid } from "../core/errors.ts";

const MAX_LINES_SEARCHED = 1000;
const REASONS: Record<string, string> = {
  ENOENT: "it does not exist",
  EACCES: "permission denied",
  EISDIR: "it is a folder",
  EROFS: "the file system is read-only",
};

const reasonOf = (error: unknown): string => {
  const { code = "unknown error" } = error as { code?: string };
  return REASONS[code] ?? code;
};

export const unreadable = (what: string, path: string, error: unknown): Error =>
  invalid(`cannot read ${what} ${path}: ${reasonOf(error)}`);

export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalid(`${what} is not UTF-8 text`, "save it as UTF-8");
  }
}

export function readBytes(path: string, what: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(what, path, error);
  }
}

export const readText = (path: string, what: string): string =>
  decodeText(readBytes(path, what), `${what} ${path}`);

/**
 * A missing file is empty. One that exists and cannot be read is an error, since it may be what
 * turns writes off.
 */
export function readIfPresent(path: string, what: string): string {
  try {
    realpathSync(path);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test((error as { code: string }).code)) return "";
  }
  return readText(path, what);
}

export function isToml(text: string): boolean {
  try {
    Bun.TOML.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    return Bun.TOML.parse(text) as Record<string, unknown>;
  } catch {
    // The parser's own message quotes the text, which may be a token, and gives no line.
    const lines = text.split("\n", MAX_LINES_SEARCHED);
    const lastGood = lines.findLastIndex((_, index) =>
      isToml(`${lines.slice(0, index + 1).join("\n")}\n`),
    );
    throw invalid(
      `${path} is not valid TOML at line ${lastGood + 2}`,
      "look for curly quotes, non-breaking spaces, a key given twice, or a Windows path that is not in 'single' quotes",
    );
  }
}

/**
 * Replaces a file in one step, private to the user. A symbolic link, as dotfile managers make,
 * stays one.
 */
export function writePrivate(path: string, text: string, { flush = true } = {}): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const target = existsSync(path) ? realpathSync(path) : path;
    const draft = `${target}.${crypto.randomUUID()}`;
    writeFileSync(draft, text, { mode: 0o600, flush });
    renameSync(draft, target);
  } catch (error) {
    throw invalid(`cannot write ${path}: ${reasonOf(error)}`);
  }
}

/** A path in config.toml may start with `~`, or be relative to the file. */
export const settingPath = (base: string, path: string): string =>
  resolve(base, path.replace(/^~(?=[/\\])/, homedir()));
