// What of a draft is stored, and so has to be free of secrets.
import { isRecord, some } from "../core/collections.ts";
import { type ApiCall, type Draft, isReversal, type Undo, undoOfAll } from "../domain/change.ts";
import { maskCalls } from "../domain/masking/fields.ts";
import { isSecretTag, maskText } from "../domain/masking/text.ts";
import type { Assessment } from "./assess.ts";
import { describeHidden } from "./effects/hidden-problems.ts";
import { mapLaterIds } from "./later-ids.ts";
import { members, textsIn } from "./methods.ts";
import { type Description, describeNeed } from "./plan.ts";
import type { Verdict } from "./policy.ts";

function withoutSecrets(undo: Undo, secrets: readonly string[]): Undo {
  const holdsSecret = (text: string): boolean =>
    maskText(text) !== text || secrets.some((secret) => text.includes(secret));
  if (!isReversal(undo)) return undo;
  const kept = [undo.calls, undo.changes];
  if (members(kept).some(([, member]) => isRecord(member) && isSecretTag(member))) {
    return { impossible: "an earlier tag holds a credential, and is not recorded" };
  }
  if (!textsIn(kept).some(holdsSecret)) return undo;
  return { impossible: "the earlier text holds a credential, and is not recorded" };
}

/** An undo that would have to keep a credential is given up. */
export function withStorableUndo(draft: Draft, secrets: readonly string[]): Draft {
  if (!draft.steps) return { ...draft, undo: withoutSecrets(draft.undo, secrets) };
  const steps = draft.steps.map((step) => ({ ...step, undo: withoutSecrets(step.undo, secrets) }));
  return { ...draft, steps, undo: undoOfAll(steps.map(({ undo }) => undo)) };
}

export function describe(
  operation: string,
  draft: Draft,
  { effects, hiddenProblems }: Assessment,
  { scope, risk, need }: Verdict,
): Description {
  const { summary, targets, changes, impact, undoes } = draft;
  const hidden = describeHidden(hiddenProblems);
  const notes = [hidden?.note, ...(draft.notes ?? [])];
  return {
    operation,
    summary,
    scope,
    risk,
    ...describeNeed(need),
    targets,
    changes,
    impact_count: draft.impactCount ?? Math.max(targets.length, effects.hosts),
    impact: hidden ? { ...impact, ...hidden.impact } : impact,
    notes: some(notes.filter((note) => typeof note === "string")),
    undoes,
  };
}

/** A plan's calls as people and the audit log may see them. */
export const shownCalls = (calls: ApiCall[]): ApiCall[] =>
  maskCalls(mapLaterIds(calls, ({ object, label }) => `the new ${object} ${label}`));
