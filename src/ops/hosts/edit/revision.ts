// One host before and after an edit, checked as Zabbix would check it.
import { invalid } from "../../../core/errors.ts";
import { shownName } from "../../../domain/names.ts";
import { SERVER } from "../../../zabbix/collectors.ts";
import { parentIds } from "../../../zabbix/templates.ts";
import type { Catalogue } from "./catalogue.ts";
import { differing, type Setting } from "./differences.ts";
import { editInterfaces } from "./interfaces.ts";
import type { Links } from "./links.ts";
import {
  type Edit,
  editMacros,
  editTags,
  joined,
  type Named,
  type Settings,
  without,
} from "./settings.ts";
import type { ExistingHost } from "./settings-query.ts";

/** What the edits of one plan are judged by. */
export interface Rules {
  catalogue: Catalogue;
  links: Links;
}

export interface Revision {
  before: Settings;
  after: Settings;
  linked: Named[];
  unlinked: Named[];
  /** How many items Zabbix has to make or change for it. */
  work: number;
}

export interface Update extends Revision {
  host: ExistingHost;
  changed: Setting[];
}

/** What may be added to a host that discovery made. */
const LEFT_TO_PEOPLE: Setting[] = ["templates", "tags", "macros"];

export const blankSettings = (host: string): Settings => ({
  name: host,
  groups: [],
  templates: [],
  interfaces: [],
  collector: SERVER,
  tags: [],
  macros: [],
});

/** A template that comes with another is not linked a second time. */
function editTemplates(before: Named[], edit: Edit, { templates }: Catalogue): Named[] {
  // A pattern in `unlink` may also fit the template that takes the others' place.
  const kept = without(before, without(edit.unlink, edit.link));
  const parents = templates.withIds([...kept, ...edit.link].map(({ id }) => id));
  const nested = templates.inherited(parents.flatMap(parentIds));
  const fresh = edit.link.filter(({ id }) => !nested.has(id));
  return joined(kept, fresh);
}

/** `hostid` is the host that has the settings `before`, if one does. */
export function revise(before: Settings, edit: Edit, rules: Rules, hostid?: string): Revision {
  const { catalogue, links } = rules;
  const groups = joined(without(before.groups, edit.removeGroups), edit.addGroups);
  if (groups.length === 0) throw invalid("a host needs at least one group");

  const templates = editTemplates(before.templates, edit, catalogue);
  const linked = without(templates, before.templates);
  const unlinked = without(before.templates, templates);
  links.requireNoClash(linked, unlinked, hostid);
  const isRenamed = shownName(edit.name ?? before.name) !== shownName(before.name);
  const after = {
    name: isRenamed ? (edit.name as string) : before.name,
    groups,
    templates,
    interfaces: editInterfaces(before.interfaces, edit.interface, links.neededInterfaces(linked)),
    collector: edit.collector ?? before.collector,
    tags: editTags(before.tags, edit),
    macros: editMacros(before.macros, edit),
  };
  if (after.interfaces.length === 0 && links.needsAddress(linked))
    throw invalid("an address is needed, for the template to ping");
  return { before, after, linked, unlinked, work: links.size([...linked, ...unlinked]) };
}

export function updateOf(host: ExistingHost, edit: Edit, rules: Rules): Update {
  const revision = revise(host.settings, edit, rules, host.hostid);
  const { before, after } = revision;
  const changed = differing(before, after);
  // Zabbix accepts the removal of a tag that discovery set, and keeps the tag.
  const losesTag = before.tags.some(
    (old) => !after.tags.some(({ tag, value }) => tag === old.tag && value === old.value),
  );
  const editable = rules.catalogue.allows.editingDiscovered ? LEFT_TO_PEOPLE : [];
  const fixed = losesTag ? "tags" : changed.find((setting) => !editable.includes(setting));
  if (host.isDiscovered && fixed) {
    throw invalid(
      `it was made by discovery, which sets its ${fixed === "collector" ? "proxy" : fixed}`,
      "change its host prototype",
    );
  }
  return { ...revision, host, changed };
}
