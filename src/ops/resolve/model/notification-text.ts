// Undoes what mail and chat clients do to a notification. Every expression here stops at the next opening
// character or has a bound, which keeps the time linear.

const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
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
const RUN_ON_FIELD =
  /,? (?=(?:Problem(?: name| duration)?|Host|Severity|Operational data|Original (?:problem|event) ID|(?<=, )Event ID): |Problem started at|Problem has been resolved|Current problem status)/g;

const decodeEntities = (text: string): string =>
  text.replace(
    /&(?:#(\d{1,6}|x[\da-f]{1,5})|(amp|lt|gt|quot|apos|nbsp));/gi,
    (_, code?: string, name = "") =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name.toLowerCase()] ?? ""),
  );

/** Leaves each link's label in place and moves its address to a line below, clear of names and values. */
function unlink(line: string): string[] {
  const urls: string[] = [];
  const keepLabel = (...match: unknown[]): string => {
    const { url, label } = match.at(-1) as { url: string; label: string };
    if (url !== label) urls.push(url);
    return label;
  };
  return [LINKS.reduce((rest, link) => rest.replace(link, keepLabel), line), ...urls];
}

/** Splits a notification that lost its line breaks. One label alone may just be part of a name. */
function unfold(line: string): string[] {
  const fields = /(?:problem|Event|event) ID: \d/.test(line) ? line.split(RUN_ON_FIELD) : [];
  return fields.length > 2 ? fields : [line];
}

/** The plain lines of a paste, trimmed, without markup, quoting or blank lines. */
export function cleanLines(paste: string): string[] {
  const closed = new Set(paste.toLowerCase().match(/(?<=\[\/)[a-z]+(?=\])/g));
  return paste
    .replace(HTML_BREAK, "\n")
    .split(/[\n\r\u0085\u2028\u2029]/)
    .flatMap(unlink)
    .map((line) =>
      decodeEntities(
        line
          .replace(/<\/t[dh]>/gi, "\t")
          .replace(HTML_INLINE, "")
          // An item key such as `disk[b]` has no closing tag.
          .replace(BBCODE, (tag, name: string) => (closed.has(name.toLowerCase()) ? "" : tag)),
      )
        .replace(INVISIBLE, "")
        .replace(/[^\S\t]/g, " ")
        .replace(/^[>\s]+/, "")
        .replace(/\*\*([^*]+)\*\*/g, "$1")
        .replace(/(?<=^|\s)([*`])([^\s*`][^*`]*)\1(?=$|[\s:：])/g, "$2")
        .trim(),
    )
    .flatMap(unfold)
    .filter(Boolean);
}

export interface LinkedId {
  /** `loose` is a number that might be an event's: one in another site's address, or a graph's file name. */
  kind: "event" | "trigger" | "host" | "item" | "loose";
  id: string;
}

/** Mail scanners and `backurl` nest one address in another, escaping it once more each time. */
function unwrap(url: string): string {
  let plain = url.includes("urldefense") ? url.replace(/-(?=[\dA-F]{2})/g, "%") : url;
  for (let depth = 0; depth < 3; depth++) {
    plain = plain.replace(/%([2-7][\da-f])/gi, (_, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
  }
  return plain;
}

export const isLink = (word: string): boolean => /:\/\/|\.php\?/.test(word);

/** The ids in a line's addresses, which are only read and never fetched. */
export function linkedIds(line: string): LinkedId[] {
  return line
    .split(/\s/)
    .filter(isLink)
    .map(unwrap)
    .flatMap((url): LinkedId[] => {
      const parameters = [
        ...url.matchAll(
          /[?&;](?:filter_)?(event|trigger|host|item)_?ids?(?:\[\d*\])?=(\d{1,20})(?!\d)/g,
        ),
      ];
      const image = /(?<!\d)\d{4,20}(?=\.(?:png|jpe?g|gif|svg)\b)/.exec(url)?.[0];
      const fromZabbix = url.includes(".php?");
      const ids = parameters
        .filter(([, kind]) => fromZabbix || kind === "event")
        .map(([, kind, id = ""]) => ({
          kind: fromZabbix ? (kind as LinkedId["kind"]) : "loose",
          id,
        }));
      return image ? [...ids, { kind: "loose", id: image }] : ids;
    });
}
