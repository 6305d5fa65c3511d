// What enabling and disabling have in common, for hosts, items, triggers and media types.

import {
  type ApiCall,
  type Draft,
  NOTHING_TO_UNDO,
  type Probe,
  type Target,
} from "../domain/change.ts";
import { DISABLED, ENABLED } from "../domain/codes.ts";

export const VERBS = ["enable", "disable"] as const;

export interface Switch {
  target: Target;
  before: string;
  after: string;
}

export const statusFor = (verb: (typeof VERBS)[number]): string =>
  verb === "enable" ? ENABLED : DISABLED;
export const verbFor = (status: string): string => (status === ENABLED ? "Enable" : "Disable");

/** The call that `switching` will make, for the gate to foresee. */
export const switchingAll = (object: string, ids: string[], status: string): ApiCall => ({
  method: `${object}.update`,
  params: ids.map((id) => ({ [`${object}id`]: id, status })),
});

/** One that is already as wanted is sent all the same, so that a repeated request succeeds. */
export function switching(
  object: string,
  switches: Switch[],
  watch: Probe,
): Pick<Draft, "targets" | "changes" | "calls" | "undo"> {
  const call = (some: Switch[], side: "before" | "after"): ApiCall => ({
    method: `${object}.update`,
    params: some.map((own) => ({ [`${object}id`]: own.target.id, status: own[side] })),
  });
  const stateOf = (status: string): string => (status === ENABLED ? "enabled" : "disabled");
  const changing = switches.filter(({ before, after }) => before !== after);
  return {
    targets: switches.map(({ target }) => target),
    changes: switches.map(({ target, before, after }) => ({
      target: switches.length > 1 ? target.name : undefined,
      field: "status",
      before: stateOf(before),
      after: stateOf(after),
    })),
    calls: [call(switches, "after")],
    undo:
      changing.length > 0 ? { calls: [call(changing, "before")], watch: [watch] } : NOTHING_TO_UNDO,
  };
}
