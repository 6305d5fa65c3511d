import { firstFilled } from "../../../core/collections.ts";
import { Failure } from "../../../core/errors.ts";
import { matcher } from "../../../domain/patterns.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { ambiguous, searchFor } from "../../../zabbix/lookups.ts";

const MAX_SIMILAR = 500;

/** By username, id or full name. Undefined if there is none that a limited token can see. */
export async function findUser(
  zabbix: Reader,
  text: string,
): Promise<{ userid: string; username: string } | undefined> {
  const output = ["userid", "username", "name", "surname"] as const;
  const lastWord = searchFor(text.split(" ").at(-1), "username", "name", "surname");
  const [exact, numbered, similar] = await Promise.all([
    zabbix.get("user", { output, filter: { username: text } }),
    /^\d{1,18}$/.test(text) ? zabbix.get("user", { output, userids: [text] }) : [],
    zabbix.get("user", { output, ...lastWord, limit: MAX_SIMILAR }),
  ]);
  const fitting = (pattern: string): typeof similar =>
    similar.filter(({ username, name, surname }) =>
      [username, `${name} ${surname}`.trim()].some(matcher(pattern)),
    );
  const users = firstFilled([exact, numbered, fitting(text), fitting(`*${text}*`)]);
  const usernames = users.map(({ username }) => username);
  if (users.length > 1) throw ambiguous("users", text, usernames);
  if (users[0] || !(await zabbix.seesEverything())) return users[0];
  throw new Failure("NOT_FOUND", `user '${text}' was not found`, {
    suggestion: "give a Zabbix username, or leave user out to hear about every recipient",
  });
}
