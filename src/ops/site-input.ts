// Input whose meaning depends on the Zabbix: its names for severities, and commas within its names.
// Every operation gets this, by its parameters' names, so that all read them alike.
import { abridge, unique } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import { piecesOf } from "../core/lists.ts";
import { foldCase, isPattern } from "../domain/patterns.ts";
import { levelAmong, parseSeverity, SEVERITIES } from "../domain/severity.ts";
import { formatTag, parseTagTest } from "../domain/tags.ts";
import { type Named, namesBetweenCommas, tagsBetweenCommas } from "../zabbix/commas.ts";
import type { Context } from "../zabbix/context.ts";

const TAGS_SAMPLED = 2000;

const LISTS_OF: Record<string, Named | "tag"> = {
  hosts: "host",
  groups: "hostgroup",
  add_groups: "hostgroup",
  remove_groups: "hostgroup",
  templates: "template",
  link: "template",
  unlink: "template",
  tag: "tag",
  tags: "tag",
  remove_tags: "tag",
};

async function siteSeverities({ zabbix }: Context): Promise<readonly string[]> {
  const output = SEVERITIES.map((_, level) => `severity_name_${level}`);
  const settings = (await zabbix.call("settings.get", { output })) as Record<string, string>;
  return SEVERITIES.map((standard, level) => settings[`severity_name_${level}`] ?? standard);
}

/** The level as a digit. The site's names come first, and Zabbix's standard ones work too. */
async function severityLevel(context: Context, text: string, isChange: boolean): Promise<string> {
  if (/^\d$/.test(text)) return text;
  const standard = levelAmong(SEVERITIES, text);
  const lookUp = async (): Promise<number> => {
    // A role may withhold the settings, and its users then know only the standard names.
    const names = await siteSeverities(context).catch((error) => {
      if (error.code === "PERMISSION_DENIED") return SEVERITIES;
      throw error;
    });
    const level = levelAmong(names, text) ?? standard ?? parseSeverity(text, names);
    if (standard === undefined || standard === level) return level;
    const clash = `This Zabbix calls level ${level} '${names[level]}', while in these answers '${SEVERITIES[standard]}' is level ${standard}, its '${names[standard]}'`;
    if (isChange) throw invalid(`${clash}.`, `give the severity as ${level} or ${standard}`);
    context.warn(`${clash}. Level ${level} was taken; give a number to choose.`);
    return level;
  };
  return String(await context.zabbix.remembered(`severity ${foldCase(text)}`, lookUp, standard));
}

function valueAtSite(context: Context, name: string, value: unknown, isChange: boolean): unknown {
  if (name === "severity" && typeof value === "string") {
    return severityLevel(context, value, isChange);
  }
  const [kind, pieces] = [LISTS_OF[name], piecesOf(value)];
  if (!kind || !pieces) return value;
  if (kind === "tag") return tagsBetweenCommas(context.zabbix, pieces);
  return namesBetweenCommas(context.zabbix, kind, pieces);
}

export async function readAtSite<Input extends object>(
  context: Context,
  input: Input,
  { isChange }: { isChange: boolean },
): Promise<Input> {
  const entries = Object.entries(input).map(async ([name, value]) => [
    name,
    await valueAtSite(context, name, value, isChange),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Zabbix compares tags by their exact case, which people do not expect. */
async function hintAtTagCase({ zabbix, warn, optional }: Context, tag: string[]): Promise<void> {
  const query = { output: [], selectTags: ["tag", "value"], limit: TAGS_SAMPLED } as const;
  const sample = Promise.all(["problem", "host"].map((object) => zabbix.get(object, query)));
  const inUse = (await optional("the tags in use", sample))?.flat().flatMap(({ tags }) => tags);
  for (const wanted of tag.map(parseTagTest)) {
    const typed = formatTag({ value: "", ...wanted });
    const spellings = unique(
      inUse?.map((one) => (wanted.value === undefined ? one.tag : formatTag(one))) ?? [],
    ).filter((spelling) => foldCase(spelling) === foldCase(typed));
    if (spellings.length === 0 || spellings.includes(typed)) continue;
    warn(`Tags match by exact case: nothing has '${typed}', but there is ${abridge(spellings)}.`);
  }
}

/** Warns where a filter may have matched nothing because it is stricter than it looks. */
export async function explainEmptyPage(context: Context, input: object): Promise<void> {
  const { search, tag } = input as { search?: string; tag?: string[] };
  if (search && isPattern(search) && !/^\*.*\*$/.test(search)) {
    const anywhere = `*${search}*`.replace(/\*+/g, "*");
    context.warn(`A pattern matches whole names. To match a part of one, write '${anywhere}'.`);
  }
  if (tag) await hintAtTagCase(context, tag);
}
