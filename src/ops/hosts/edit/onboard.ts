// Brings hosts to a wanted state: the planning that `host create` and `host import` share.
import { indexBy, unique, uniqueBy } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { type Draft, inOrder } from "../../../domain/change.ts";
import { isSameMacro } from "../../../domain/macros.ts";
import { completeRows } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { hostsOfEach, requireHosts } from "../../../zabbix/write-targets.ts";
import { copiedSettings, type Original, readOriginal } from "../copy/original.ts";
import { copySteps } from "../copy/steps.ts";
import { attempt, type Catalogue, type Complain } from "./catalogue.ts";
import { Links } from "./links.ts";
import { blankSettings, type Rules, revise, type Update, updateOf } from "./revision.ts";
import { type Edit, technicalName } from "./settings.ts";
import {
  type ExistingHost,
  existingHost,
  readSettings,
  type SettingsRow,
} from "./settings-query.ts";
import { type Creation, createSteps, groupStep, requireRights, updateSteps } from "./steps.ts";
import type { TakenNames } from "./taken-names.ts";

export interface Wanted {
  host: string;
  /** The host of that name, if there is one. */
  existing?: HostRef;
  /** The host to copy, if there is none. */
  like?: HostRef;
  edit: Edit;
  complain: Complain;
}

export interface Onboarding {
  rules: Rules;
  creations: Creation[];
  /** Also those in which nothing changes. */
  updates: Update[];
  /** The secret macros that were named, and left as they are. */
  keptSecrets: string[];
}

/** Looks up the hosts that `like` names, and returns the way to get each or its error. */
export async function readLikes({ zabbix }: Context, typed: (string | undefined)[]) {
  const texts = unique(typed.flatMap((text) => text ?? []));
  const found = await hostsOfEach(zabbix, texts);
  const byText = new Map(texts.map((text, index) => [text, found[index] ?? []]));
  return (text: string): HostRef => {
    const [host, ...others] = requireHosts(text, byText.get(text) ?? []);
    if (host && others.length === 0) return host;
    throw invalid(`like names one host, and '${text}' matches several`);
  };
}

function creationOf({ host, edit }: Wanted, rules: Rules, original?: Original): Creation {
  if (!original) return { ...revise(blankSettings(host), edit, rules), host };
  const keepsGroups = edit.addGroups.length === 0;
  const before = copiedSettings(original, { host, address: edit.interface.address, keepsGroups });
  const revision = revise(before, edit, rules, original.hostid);
  return { ...revision, work: revision.work + original.allItems.length, host, original };
}

/** A secret macro cannot be compared, so setting it would make every run a change. */
function secretsOf({ settings }: ExistingHost, { macros }: Edit): Edit["macros"] {
  const secrets = settings.macros.filter(({ value }) => value === undefined);
  return macros.filter(({ macro }) => secrets.some((one) => isSameMacro(one.macro, macro)));
}

/** The checks of a host's names, which need no further reading. */
export function checkNames({ host, existing, edit, complain }: Wanted, taken: TakenNames): void {
  if (!existing) attempt(complain, () => technicalName(host));
  const name = existing ? edit.name : (edit.name ?? host);
  if (name !== undefined) attempt(complain, () => taken.claimVisible(name, existing?.hostid));
}

/** `guessed` holds hosts that have been read already. */
export async function onboard(
  context: Context,
  catalogue: Catalogue,
  wanted: Wanted[],
  guessed: SettingsRow[] = [],
): Promise<Onboarding> {
  const { zabbix } = context;
  const likes = uniqueBy(
    wanted.flatMap(({ like }) => like ?? []),
    "hostid",
  );
  const hostids = wanted.flatMap(({ existing }) => existing?.hostid ?? []);
  const linking = wanted
    .filter(({ edit }) => edit.link.length > 0)
    .flatMap(({ existing, like }) => (existing ?? like)?.hostid ?? []);
  const templates = wanted.flatMap(({ edit }) => edit.link);
  const [rows, originals, links] = await Promise.all([
    completeRows("hostid", hostids, guessed, (missing) => readSettings(context, missing)),
    Promise.all(likes.map((like) => readOriginal(zabbix, like, catalogue.collectors))),
    Links.read(zabbix, templates, unique(linking)),
  ]);

  const originalsById = indexBy(originals, "hostid");
  const rules = { catalogue, links };
  const result: Onboarding = { rules, creations: [], updates: [], keptSecrets: [] };
  for (const one of wanted) {
    attempt(one.complain, () => {
      const row = one.existing && rows.get(one.existing.hostid);
      const original = one.like && originalsById.get(one.like.hostid);
      if (!row) return result.creations.push(creationOf(one, rules, original));
      const host = existingHost(row, catalogue.collectors);
      const secrets = secretsOf(host, one.edit);
      const macros = one.edit.macros.filter((macro) => !secrets.includes(macro));
      result.keptSecrets.push(...secrets.map(({ macro }) => macro));
      return result.updates.push(updateOf(host, { ...one.edit, macros }, rules));
    });
  }
  return result;
}

/** Changes to existing hosts come first: a cut-off page of the plan then still shows them. */
export async function draftOnboarding(
  { zabbix }: Context,
  { rules, creations, updates }: Onboarding,
): Promise<Draft> {
  const changing = updates.filter(({ changed }) => changed.length > 0);
  await requireRights(zabbix, rules.catalogue, creations, changing);
  const isAlone = creations.length === 1 && updates.length === 0;
  return inOrder([
    ...groupStep(rules.catalogue),
    ...updateSteps(changing, rules),
    ...createSteps(creations, rules, isAlone),
    ...copySteps(creations, rules.links),
  ]);
}
