import { Failure } from "../core/errors.ts";
import { NameIndex } from "../domain/names.ts";
import type { Reader } from "./client/reader.ts";
import type { Row } from "./client/rows.ts";
import { ambiguous } from "./lookups.ts";
import { walkLinks } from "./walk.ts";

const TEMPLATE_QUERY = {
  output: ["templateid", "host", "name"],
  selectParentTemplates: ["templateid"],
} as const;

export type Template = Row<typeof TEMPLATE_QUERY>;

/** Every template that the token may read, with the links between them. */
export class Templates extends NameIndex<Template> {
  readonly #byId: Map<string, Template>;

  constructor(rows: Template[]) {
    super(
      rows,
      ({ host, name }) => [name, host],
      ({ templateid }) => templateid,
    );
    this.#byId = new Map(rows.map((row) => [row.templateid, row]));
  }

  static async read(zabbix: Reader): Promise<Templates> {
    return new Templates(await zabbix.get("template", TEMPLATE_QUERY));
  }

  withIds(templateids: Iterable<string>): Template[] {
    return [...templateids].flatMap((id) => this.#byId.get(id) ?? []);
  }

  /** These templates, and those that they link at any depth. */
  inherited(templateids: string[]): Set<string> {
    const ids = new Set(templateids);
    for (const id of ids) {
      for (const parent of this.withIds([id]).flatMap(parentIds)) ids.add(parent);
    }
    return ids;
  }

  /** For filters: the template of that name or id, or else all that fit it or hold it. */
  find(text: string): Template[] {
    const found = this.search(text);
    return found.length > 0 ? found : [this.only(text)];
  }

  /** The one of `found`, or the error that says why there is not one. */
  only(text: string, found = this.named(text)): Template {
    const [first] = found;
    if (!first) {
      const message = `template '${text}' was not found${this.didYouMean(text)}`;
      throw new Failure("NOT_FOUND", message, {
        suggestion: (suggest) =>
          `find it with ${suggest("templates.list", { search: text.split(/\s/)[0] })}`,
      });
    }
    const names = found.map(({ name }) => name);
    if (found.length > 1) throw ambiguous("templates", text, names);
    return first;
  }
}

/** By exact name or id; a read may also use a unique part of the name. */
export async function findTemplate(
  zabbix: Reader,
  text: string,
  { exact }: { exact: boolean },
): Promise<string> {
  const templates = await Templates.read(zabbix);
  return templates.only(text, exact ? templates.named(text) : templates.search(text)).templateid;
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
