// Undoes what mail clients, chats and webhooks do to a notification. Every expression here stops at
// the next opening character or has a bound, which keeps the time linear.
import { withoutInvisible } from "../../../domain/untrusted.ts";

// Only known tags go, since a problem's name may hold `<none>` or `< 5`.
const HTML_BREAK = /<\/?(?:br|p|div|tr|li|h[1-6r]|table|blockquote|pre)(?:[\s/][^<>]*)?>/gi;
const HTML_INLINE =
  /<\/?(?:[abiu]|strong|em|span|font|code|t[dh]|tbody|thead|[ou]l|img|html|body)(?:[\s/][^<>]*)?>/gi;
const BBCODE = /\[\/?(b|i|u|code|quote|color|size|url)(?:=[^[\]]*)?\]/gi;
const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: " ",
};
const LINKS = [
  /<a\s[^<>]{0,200}?href=["'](?<url>[^"'<>]*)["'][^<>]{0,500}>(?<label>)/gi,
  /\[url=(?<url>[^[\]]*)\](?<label>)/gi,
  /\[(?<label>(?:[^[\]]|\[[^[\]]*\]){0,300})\]\((?<url>(?:https?:|\{\$)[^\s()]*)\)/g,
  /<(?<url>(?:https?:|\{\$)[^\s<>|]*)\|(?<label>[^<>]*)>/g,
];
const JSON_ESCAPES: Record<string, string> = { n: "\n", r: "\n", t: " " };

function decodeJson(text: string): string {
  if (!/"\s?:\s?["{[\d]/.test(text)) return text;
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, letter = "") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (JSON_ESCAPES[letter] ?? letter),
  );
}

/** A webhook's form body, such as `host=web1&name=Disk%20full`, as a line for each field. */
function decodeForm(text: string): string {
  if (!/^\w+=[^\s&]*(&\w+=[^\s&]*)+$/.test(text.trim())) return text;
  return [...new URLSearchParams(text.trim())].map((pair) => pair.join("=")).join("\n");
}

const decodeEntities = (text: string): string =>
  text.replace(
    /&(?:#(\d{1,6}|x[\da-f]{1,5})|(amp|lt|gt|quot|apos|nbsp));/gi,
    (_, code?: string, name = "") =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name.toLowerCase()] ?? ""),
  );

/** Leaves each link's label in place, and moves its address to a line below, clear of names. */
function unlink(line: string): string[] {
  const urls: string[] = [];
  const keepLabel = (...match: unknown[]): string => {
    const { url, label } = match.at(-1) as { url: string; label: string };
    if (url !== label) urls.push(url);
    return label;
  };
  return [LINKS.reduce((rest, link) => rest.replace(link, keepLabel), line), ...urls];
}

/** The plain lines of a paste, trimmed, without markup, quoting or blank lines. */
export function plainLines(paste: string): string[] {
  const closed = new Set(paste.toLowerCase().match(/(?<=\[\/)[a-z]+(?=\])/g));
  const withoutMarkup = (line: string): string =>
    line
      .replace(/<\/t[dh]>/gi, " ")
      .replace(HTML_INLINE, "")
      // An item key such as `disk[b]` has no closing tag.
      .replace(BBCODE, (tag, name: string) => (closed.has(name.toLowerCase()) ? "" : tag));
  return decodeJson(decodeForm(paste))
    .replace(HTML_BREAK, "\n")
    .split(/[\n\r\u0085\u2028\u2029]/)
    .flatMap(unlink)
    .map((line) => withoutInvisible(decodeEntities(withoutMarkup(line)).replace(/\s/g, " ")))
    .map((line) =>
      line
        .replace(/^[> ]+/, "")
        .replace(/\\(?=[-.()[\]_#!=+|])/g, "")
        .trim(),
    )
    .filter(Boolean);
}

/** The form in which a paste and Zabbix's names are compared: no case, emphasis or escapes. */
export const fold = (text: string): string =>
  withoutInvisible(text.replace(/\s/g, " "))
    .replaceAll("№", "#")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[*`\\\p{Co}]/gu, "")
    .replace(/ {2,}/g, " ")
    .trim();
