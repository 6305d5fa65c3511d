export interface Tag {
  tag: string;
  value: string;
}

export const formatTag = ({ tag, value }: Tag): string => (value === "" ? tag : `${tag}=${value}`);

/** `name`, `name=value` or, as Zabbix prints tags, `name: value`. */
export function parseTag(text: string): { tag: string; value?: string } {
  const at = text.includes("=") ? text.indexOf("=") : text.indexOf(":");
  return at < 0
    ? { tag: text }
    : { tag: text.slice(0, at).trim(), value: text.slice(at + 1).trim() };
}
