import { unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { list, optional, text } from "../../core/params.ts";
import type { Context } from "../../zabbix/context.ts";
import { defineWrite } from "../define.ts";
import { hostTitle } from "../views.ts";
import { readCopied } from "./copy/original.ts";
import { attempt, Catalogue, refuse } from "./edit/catalogue.ts";
import { checkNames, draftOnboarding, onboard, readLikes } from "./edit/onboard.ts";
import { settings } from "./edit/params.ts";
import { TakenNames } from "./edit/taken-names.ts";

/** Also starts to read the original. What is wrong with it is said later, in its turn. */
async function lookUpLike(context: Context, like: string | undefined) {
  const findLike = await readLikes(context, [like]);
  const ignore = (): void => {};
  const original = like === undefined ? like : attempt(ignore, () => findLike(like));
  if (original) readCopied(context.zabbix, original).catch(ignore);
  return findLike;
}

export const hostCreate = defineWrite({
  name: "host.create",
  summary: "Add a host, or a copy of one",
  details:
    "With like, groups replace the original's, while templates, tags and macros add to its own.",
  scope: "configuration",
  input: {
    host: text("Technical name"),
    groups: optional(list("Host groups")),
    templates: optional(list("Templates to link")),
    like: optional(text("A host to copy, with its own items and triggers")),
    ...settings,
  },
  positional: ["host"],
  examples: {
    "With an agent": {
      host: "web3",
      address: "192.0.2.13",
      groups: ["Web servers"],
      templates: ["Linux by Zabbix agent"],
    },
    "A copy": { host: "web4", address: "192.0.2.14", like: "web1" },
  },
  async plan({ host, like, groups, templates, create_groups, ...typed }, context) {
    const [catalogue, taken, findLike] = await Promise.all([
      Catalogue.read(context, { create_groups, namesTemplates: templates !== undefined }),
      TakenNames.read(context.zabbix, unique([host, typed.name ?? host])),
      lookUpLike(context, like),
    ]);
    const existing = taken.host(host);
    if (existing) {
      throw invalid(
        `there is already a host ${hostTitle(existing)}`,
        (suggest) => `change it with ${suggest("host.update", { hosts: [existing.host] })}`,
      );
    }
    const edit = catalogue.editOf({ ...typed, add_groups: groups, link: templates }, refuse);
    const wanted = {
      host,
      like: like === undefined ? like : findLike(like),
      edit,
      complain: refuse,
    };
    checkNames(wanted, taken);

    const onboarding = await onboard(context, catalogue, [wanted]);
    const draft = await draftOnboarding(context, onboarding);
    const isEmpty = !wanted.like && edit.link.length === 0;
    return {
      ...draft,
      summary: `Create host ${edit.name ?? host}${wanted.like ? `, like ${wanted.like.name}` : ""}`,
      notes: [
        ...(draft.notes ?? []),
        isEmpty && "It has no template, so nothing is monitored yet.",
      ],
    };
  },
});
