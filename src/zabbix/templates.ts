import { firstFilled } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import { foldCase } from "../domain/patterns.ts";
import type { Reader } from "./client/reader.ts";
import { ambiguous } from "./lookups.ts";
import { walkLinks } from "./walk.ts";

/** By exact name or id; a read may also use a unique part of the name. */
export async function findTemplate(
  zabbix: Reader,
  text: string,
  { exact }: { exact: boolean },
): Promise<string> {
  const all = await zabbix.get("template", { output: ["templateid", "host", "name"] });
  const names = ({ host, name }: (typeof all)[number]): string[] => [host, name].map(foldCase);
  const tiers = [
    all.filter(({ templateid, host, name }) => [templateid, host, name].includes(text)),
    all.filter((row) => names(row).includes(foldCase(text))),
    exact ? [] : all.filter((row) => names(row).some((name) => name.includes(foldCase(text)))),
  ];
  const [first, ...others] = firstFilled(tiers);
  if (first && others.length > 0)
    throw ambiguous(
      "templates",
      text,
      [first, ...others].map((row) => row.host),
    );
  if (first) return first.templateid;
  throw new Failure("NOT_FOUND", `template '${text}' was not found`, {
    suggestion: (suggest) =>
      `list them with ${suggest("api.call", { method: "template.get", params: { output: ["name"] } })}`,
  });
}

type Linked = { parentTemplates: { templateid: string }[] };

export const parentIds = ({ parentTemplates }: Linked): string[] =>
  parentTemplates.map(({ templateid }) => templateid);

/** The ids of all templates that some hosts inherit from, at any depth. */
export const templatesOf = (zabbix: Reader, hosts: Linked[]): Promise<string[]> =>
  walkLinks<"templateid", Linked & { templateid: string }>(hosts.flatMap(parentIds), {
    key: "templateid",
    known: new Map(),
    read: (templateids) =>
      zabbix.get("template", {
        output: ["templateid"],
        selectParentTemplates: ["templateid"],
        templateids,
      }),
    next: parentIds,
  });

/** These templates, and those that link them at any depth. */
export async function withLinking(zabbix: Reader, templateids: string[]): Promise<string[]> {
  if (templateids.length === 0) return [];
  const linking = await zabbix.get("template", {
    output: ["templateid"],
    parentTemplateids: templateids,
  });
  const next = linking.map(({ templateid }) => templateid);
  return [...templateids, ...(await withLinking(zabbix, next))];
}
