import { abridge, firstFilled, unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { id, optional, text } from "../../core/params.ts";
import { type Draft, pin } from "../../domain/change.ts";
import { ALL_MEDIA, DISABLED, ENABLED } from "../../domain/codes.ts";
import { foldCase } from "../../domain/patterns.ts";
import type { Context } from "../../zabbix/context.ts";
import { ambiguous } from "../../zabbix/lookups.ts";
import { probe, requireAll } from "../../zabbix/probes.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";

import { FIELDS, typeName } from "./types.ts";

/** Null where they cannot be read. */
async function actionsUsing(context: Context, mediatypeids: string[]): Promise<string[] | null> {
  const query = { output: ["name", "status"], mediatypeids: [...mediatypeids, ALL_MEDIA] } as const;
  const actions = await context.optional(
    "the actions that use it",
    context.zabbix.get("action", query),
  );
  const names = actions?.map(({ name, status }) =>
    status === ENABLED ? name : `${name} (disabled)`,
  );
  return names?.sort() ?? null;
}

const WHILE_DISABLED = [
  "Alerts for this channel fail while it is disabled, and are not sent later.",
  "Actions that use all media are listed too.",
  "Only users and actions that this token can see are counted.",
].join(" ");

/** `wanted` holds the new status by media type id. */
export async function planMediaTypes(
  context: Context,
  wanted: Map<string, string>,
): Promise<Draft> {
  const mediatypeids = [...wanted.keys()];
  const disabling = mediatypeids.filter((mediatypeid) => wanted.get(mediatypeid) === DISABLED);
  const disables = disabling.length > 0;
  const [found, actions] = await Promise.all([
    context.zabbix.get("mediatype", { output: FIELDS, selectUsers: ["username"], mediatypeids }),
    disables ? actionsUsing(context, disabling) : undefined,
  ]);
  const types = requireAll("media type", "mediatypeid", mediatypeids, found, "mediatypes.list");
  const statusOf = (mediatypeid: string): string => wanted.get(mediatypeid) as string;
  const switches = types.map(({ mediatypeid, name, status }) => ({
    target: { kind: "media type", id: mediatypeid, name },
    before: status,
    after: statusOf(mediatypeid),
  }));
  const summaries = types.map(
    ({ mediatypeid, name, type }) =>
      `${verbFor(statusOf(mediatypeid))} media type "${name}" (${typeName(type)})`,
  );
  const cutOff = types.filter(({ mediatypeid }) => disabling.includes(mediatypeid));
  const users = unique(cutOff.flatMap((type) => type.users.map(({ username }) => username))).sort();
  const watch = probe("the media type", "mediatype", { output: FIELDS, mediatypeids });
  return {
    ...switching("mediatype", switches, watch),
    summary: summaries.join("; "),
    impactCount: disables ? users.length : undefined,
    impact: {
      type: unique(types.map(({ type }) => typeName(type))).join(", "),
      ...(disables && { users, actions }),
    },
    notes: [disables && WHILE_DISABLED],
    preconditions: [pin(watch, types)],
  };
}

/** By its whole name, in any case, or else by its id. "Email" never takes "Email (HTML)". */
async function findMediaType({ zabbix }: Context, text: string): Promise<string> {
  const all = await zabbix.get("mediatype", { output: ["mediatypeid", "name"] });
  const named = firstFilled([
    all.filter(({ name }) => name === text),
    all.filter(({ mediatypeid }) => mediatypeid === text),
    all.filter(({ name }) => foldCase(name) === foldCase(text)),
  ]);
  const namesOf = (types: typeof all): string[] => types.map(({ name }) => name).sort();
  if (named.length > 1) throw ambiguous("media types", text, namesOf(named));
  if (named[0]) return named[0].mediatypeid;
  const near = namesOf(all.filter(({ name }) => foldCase(name).includes(foldCase(text))));
  throw new Failure("NOT_FOUND", `media type '${text}' was not found`, {
    suggestion: (suggest) =>
      near.length > 0
        ? `a change takes the whole name: ${abridge(near, 10)}`
        : `see ${suggest("mediatypes.list")}`,
  });
}

export const mediaTypeSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `mediatypes.${verb}`,
    summary: `${verbFor(statusFor(verb))} a notification channel`,
    scope: "configuration",
    input: {
      name: optional(text("Its whole name, or its id")),
      mediatypeid: optional(id("Its id, from mediatypes list")),
    },
    positional: ["name"],
    examples: { "By name": { name: "Email" }, "By id": { mediatypeid: "1" } },
    async plan({ name, mediatypeid }, context) {
      if ((name === undefined) === (mediatypeid === undefined)) {
        throw invalid(
          `mediatypes.${verb} needs either 'name' or 'mediatypeid'`,
          (suggest) => `see ${suggest("mediatypes.list")}`,
        );
      }
      const found = mediatypeid ?? (await findMediaType(context, name as string));
      return planMediaTypes(context, new Map([[found, statusFor(verb)]]));
    },
  }),
);
