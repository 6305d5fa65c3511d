// The ids in a paste's links, which are only read and never fetched.

export interface Link {
  /** The web UI's address, if this is a link to a Zabbix that says which. */
  site?: string;
  eventids: string[];
  triggerids: string[];
  hostids: string[];
  itemids: string[];
  /** Numbers that might be an event's: in another site's address, or a graph's file name. */
  numbers: string[];
}

export const LINK =
  /(?:\b[a-z]{2,10}:\/\/|\{\$zabbix\.url\}|\b[\w.-]{1,40}\.php\?)(?:[^\s"'<>|,]*[^\s"'<>|,.)])?/gi;
const PAGES =
  "(?:zabbix|tr_events|events|history|acknow|triggers|items|hosts|latest|chart\\d?)\\.php\\?";
const SITE = new RegExp(`https?://((?:(?!https?://)[^\\s?&])+)/${PAGES}`);
const ID = /[?&;](?:filter_)?(event|trigger|host|item)_?ids?(?:\[\d*\])?=(\d{1,18})(?!\d)/g;

/** Mail scanners and `backurl` nest one address in another, escaping it once more each time. */
function unwrap(url: string): string {
  let plain = url.includes("urldefense") ? url.replace(/-(?=[2-7][\da-f])/g, "%") : url;
  for (let depth = 0; depth < 3; depth++) {
    plain = plain.replace(/%([2-7][\da-f])/g, (_, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
  }
  return plain;
}

/** An address as two spellings of one site share it: no scheme, default port or last slash. */
export const siteOf = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^https?:\/\/|\/(\w+\.php)?$/g, "")
    .replace(/:(80|443)(?=\/|$)/, "");

/** `address` is in lower case. */
export function readLink(address: string): Link {
  const url = unwrap(address);
  const isZabbix = new RegExp(PAGES).test(url);
  const found = [...url.matchAll(ID)];
  const ids = (wanted: string): string[] =>
    found.flatMap(([, kind, id = ""]) => (isZabbix && kind === wanted ? id : []));
  const site = SITE.exec(url)?.[1];
  return {
    site: site && siteOf(site),
    eventids: ids("event"),
    triggerids: ids("trigger"),
    hostids: ids("host"),
    itemids: ids("item"),
    numbers: isZabbix ? [] : (url.match(/(?<=[/=])\d{4,18}(?![\w-])/g) ?? []),
  };
}
