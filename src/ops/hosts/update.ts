import { abridge, plural, unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { flag, list, optional } from "../../core/params.ts";
import { inOrder } from "../../domain/change.ts";
import { foreseeMacros } from "../../gate/effects/macros.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { foreseeRights } from "../../zabbix/probes.ts";
import { defineWrite } from "../define.ts";
import { attempt, Catalogue, refuse, type TypedEdit } from "./edit/catalogue.ts";
import { Links } from "./edit/links.ts";
import { selection, settings } from "./edit/params.ts";
import { type Rules, type Update, updateOf } from "./edit/revision.ts";
import { type Selection, selectedHostIds } from "./edit/selection.ts";
import type { Edit } from "./edit/settings.ts";
import { type ExistingHost, existingHost, readSettings } from "./edit/settings-query.ts";
import { groupStep, hostsText, requireRights, updateSteps } from "./edit/steps.ts";
import { TakenNames } from "./edit/taken-names.ts";

function updateNaming(host: ExistingHost, edit: Edit, rules: Rules): Update {
  const naming = ({ code, message, options }: Failure): never => {
    throw new Failure(code, `${host.name}: ${message}`, options);
  };
  return attempt(naming, () => updateOf(host, edit, rules)) as Update;
}

/** Unlinking cannot remove a template that comes with another one. */
function keptThroughOthers(updates: Update[], edit: Edit, { templates }: Catalogue): string[] {
  const kept = updates.flatMap(({ after }) => {
    const direct = after.templates.map(({ id }) => id);
    const inherited = templates.inherited(direct);
    return edit.unlink.filter(({ id }) => inherited.has(id) && !direct.includes(id));
  });
  return unique(kept.map(({ name }) => name));
}

function notesOn(updates: Update[], edit: Edit, catalogue: Catalogue, clears: boolean) {
  const same = updates.filter(({ changed }) => changed.length === 0).map(({ host }) => host.name);
  const kept = keptThroughOthers(updates, edit, catalogue);
  const unlinks = updates.some(({ unlinked }) => unlinked.length > 0);
  return [
    same.length > 0 && `Nothing changes on ${hostsText(same)}.`,
    kept.length > 0 && `Still linked through another template: ${abridge(kept)}.`,
    unlinks &&
      !clears &&
      "An unlinked template's items and triggers go on working on the host, without its macros. " +
        "clear deletes them, with their history.",
    updates.some(({ changed }) => changed.includes("groups")) &&
      "Groups decide who may see a host, who is paged for it and which maintenance covers it.",
  ];
}

async function requireFreeName(zabbix: Reader, hostid: string, name?: string): Promise<void> {
  if (name !== undefined) (await TakenNames.read(zabbix, [name])).claimVisible(name, hostid);
}

async function readSelected(context: Context, selected: Selection, typed: TypedEdit) {
  const { zabbix } = context;
  const hostids = await selectedHostIds(zabbix, selected);
  if (hostids.length > 1 && (typed.name ?? typed.address) !== undefined)
    throw invalid(`a name or an address is for one host, not ${plural(hostids.length, "host")}`);
  foreseeRights(zabbix, "host", "hostid", hostids);
  const [rows] = await Promise.all([
    readSettings(context, hostids),
    (typed.macros ?? typed.remove_macros) && foreseeMacros(zabbix, hostids),
  ]);
  return { hostids, rows };
}

export const hostUpdate = defineWrite({
  name: "host.update",
  summary: "Change hosts' groups, templates, tags, macros, proxy or address",
  details:
    "What is not mentioned stays. A tag's new value replaces its old one, unless it has several.",
  scope: "configuration",
  input: {
    ...selection,
    add_groups: optional(list("Host groups to join")),
    remove_groups: optional(list("Host groups to leave")),
    link: optional(list("Templates to link")),
    unlink: optional(list("Templates to unlink; their items stay")),
    clear: flag("Also delete the unlinked templates' items and history"),
    remove_tags: optional(list("name, or name=value")),
    remove_macros: optional(list("{$NAME}")),
    ...settings,
  },
  positional: ["hosts"],
  examples: {
    "Tag and regroup": { hosts: ["web*"], tags: ["team=web"], add_groups: ["Staging"] },
    "Move to a proxy": { hosts: ["web1"], proxy: "proxy-tallinn" },
  },
  async plan({ hosts, group, clear = false, create_groups, ...typed }, context) {
    const { zabbix } = context;
    if (Object.keys(typed).length === 0) {
      const inputs = "add_groups, remove_groups, link, unlink, tags, remove_tags, macros or proxy";
      throw invalid("there is nothing to change", `give ${inputs}, for example`);
    }
    if (clear && !typed.unlink) throw invalid("clear goes with unlink", "name the templates");
    const namesTemplates = (typed.link ?? typed.unlink) !== undefined;
    const [{ hostids, rows }, catalogue] = await Promise.all([
      readSelected(context, { hosts, group }, typed),
      Catalogue.read(context, { create_groups, namesTemplates }),
    ]);

    const edit = catalogue.editOf(typed, refuse);
    const [links] = await Promise.all([
      Links.read(zabbix, [...edit.link, ...edit.unlink], edit.link.length > 0 ? hostids : []),
      requireFreeName(zabbix, hostids[0] as string, edit.name),
    ]);
    const rules = { catalogue, links };
    const all = rows
      .map((row) => existingHost(row, catalogue.collectors))
      .sort((a, b) => a.name.localeCompare(b.name))
      .map((host) => updateNaming(host, edit, rules));
    const updates = all.filter(({ changed }) => changed.length > 0);
    await requireRights(zabbix, catalogue, [], updates);

    const options = { isAlone: all.length === 1, clears: clear };
    const draft = inOrder([...groupStep(catalogue), ...updateSteps(updates, rules, options)]);
    const changing = updates.map(({ host }) => host.name);
    return {
      ...draft,
      summary: updates.length > 0 ? `Update ${hostsText(changing)}` : "Nothing to change",
      notes: [...(draft.notes ?? []), ...notesOn(all, edit, catalogue, clear)],
    };
  },
});
