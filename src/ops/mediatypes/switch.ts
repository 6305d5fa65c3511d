import { unique } from "../../core/collections.ts";
import { id } from "../../core/params.ts";
import { type Draft, pin } from "../../domain/change.ts";
import { ALL_MEDIA, DISABLED, ENABLED } from "../../domain/codes.ts";
import type { Context } from "../../zabbix/context.ts";
import { probe, requireAll } from "../../zabbix/probes.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";

import { FIELDS, typeName } from "./types.ts";

/** `wanted` holds the new status by media type id. */
export async function planMediaTypes(
  context: Context,
  wanted: Map<string, string>,
): Promise<Draft> {
  const { zabbix } = context;
  const mediatypeids = [...wanted.keys()];
  const disabling = mediatypeids.filter((mediatypeid) => wanted.get(mediatypeid) === DISABLED);
  const [found, actions] = await Promise.all([
    zabbix.get("mediatype", { output: FIELDS, selectUsers: ["username"], mediatypeids }),
    disabling.length > 0 &&
      context.optional(
        "the actions that use it",
        zabbix.get("action", {
          output: ["name", "status"],
          mediatypeids: [...disabling, ALL_MEDIA],
        }),
      ),
  ]);
  const types = requireAll("media type", "mediatypeid", mediatypeids, found, "mediatypes.list");
  const switches = types.map(({ mediatypeid, name, status }) => ({
    target: { kind: "media type", id: mediatypeid, name },
    before: status,
    after: wanted.get(mediatypeid) as string,
  }));
  const users = unique(
    types
      .filter(({ mediatypeid }) => disabling.includes(mediatypeid))
      .flatMap((type) => type.users.map(({ username }) => username)),
  ).sort();
  const watch = probe("the media type", "mediatype", { output: FIELDS, mediatypeids });
  return {
    ...switching("mediatype", switches, watch),
    summary: types
      .map(
        ({ mediatypeid, name, type }) =>
          `${verbFor(wanted.get(mediatypeid) as string)} media type "${name}" (${typeName(type)})`,
      )
      .join("; "),
    impactCount: disabling.length > 0 ? users.length : undefined,
    impact: {
      type: unique(types.map(({ type }) => typeName(type))).join(", "),
      ...(actions !== false && {
        users,
        actions:
          actions
            ?.map(({ name, status }) => (status === ENABLED ? name : `${name} (disabled)`))
            .sort() ?? null,
      }),
    },
    notes: [
      actions !== false &&
        "Alerts for this channel fail while it is disabled, and are not sent later. Actions that use all media are listed too. Only users and actions that this token can see are counted.",
    ],
    preconditions: [pin(watch, types)],
  };
}

export const mediaTypeSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `mediatypes.${verb}`,
    summary: `${verbFor(statusFor(verb))} a notification channel`,
    scope: "configuration",
    input: { mediatypeid: id("Its id, from mediatypes list") },
    positional: ["mediatypeid"],
    examples: { "By id": { mediatypeid: "1" } },
    plan: (input, context) =>
      planMediaTypes(context, new Map([[input.mediatypeid, statusFor(verb)]])),
  }),
);
