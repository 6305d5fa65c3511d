import { invalid } from "../core/errors.ts";
import { isSecretTag } from "./masking/text.ts";

/** The `evaltype` that joins tags with OR. */
export const ANY_TAG = 2;

export interface Tag {
  tag: string;
  value: string;
}

export function formatTag({ tag, value }: Tag): string {
  if (value === "") return tag;
  // Masking takes a credential to end at a space or a separator, unless it is in quotes.
  const needsQuotes = /[\s&;,"']/.test(value) && isSecretTag({ tag, value });
  return `${tag}=${needsQuotes ? JSON.stringify(value) : value}`;
}

export interface TagTest {
  tag: string;
  value?: string;
  test: "equals" | "differs" | "exists";
}

/** `name`, `name=value`, `name!=value` or, as Zabbix prints tags, `name: value`. */
export function parseTagTest(text: string): TagTest {
  const sign = /!=|≠|=/.exec(text) ?? /:/.exec(text);
  if (!sign) return { tag: text, test: "exists" };
  const tag = text.slice(0, sign.index).trim();
  if (!tag) throw invalid(`the tag '${text}' has no name`, "write name or name=value");

  const value = text.slice(sign.index + sign[0].length).trim();
  return { tag, value, test: /!=|≠/.test(sign[0]) ? "differs" : "equals" };
}

/** For a tag that is set or listed, where "not equal" has no meaning. */
export function parseTag(text: string): { tag: string; value?: string } {
  const { test, ...tag } = parseTagTest(text);
  if (test !== "differs") return tag;
  throw invalid(`'${text}' says what a tag is not, which only a filter can`, "write name=value");
}
