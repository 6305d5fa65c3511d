// What follows the creation of copies. Deleting a host takes all this with it, so none has an undo.
import { abridge, chunks, plural, some, unique } from "../../../core/collections.ts";
import { createdId, NOTHING_TO_UNDO, type StepDraft } from "../../../domain/change.ts";
import type { Links } from "../edit/links.ts";
import type { Creation } from "../edit/steps.ts";
import { type Copy, copyableItems, itemRow } from "./items.ts";
import { copyNotes, type Original } from "./original.ts";
import { copyableTriggers, dependenciesOf, triggerRow } from "./triggers.ts";

const ROWS_PER_STEP = 500;

const stepsOf = (method: string, noun: string, rows: object[]): StepDraft[] =>
  chunks(rows, ROWS_PER_STEP).map((params) => ({
    summary: `Copy ${plural(params.length, noun)}`,
    calls: [{ method, params }],
    undo: NOTHING_TO_UNDO,
  }));

function copiesAmong(creations: Creation[], links: Links): Copy[] {
  let valueMaps = 0;
  return creations.flatMap(({ original, host, after, linked }, position) => {
    if (!original) return [];
    const earlierValueMaps = valueMaps;
    valueMaps += original.valueMaps.length;
    const hostid = createdId("host", position, host);
    const linkedKeys = links.keysOf(linked);
    return { original, host, hostid, interfaces: after.interfaces, linkedKeys, earlierValueMaps };
  });
}

/** A master must exist before the items that depend on it. */
function itemSteps(copies: Copy[]): StepDraft[] {
  const rows = copies.flatMap((copy) =>
    [...copyableItems(copy.original)]
      .filter(([item]) => !copy.linkedKeys.has(item.key_))
      .map(([item, depth]) => ({ depth, row: itemRow(item, copy) })),
  );
  const levels = Map.groupBy(
    rows.sort((a, b) => a.depth - b.depth),
    ({ depth }) => depth,
  );
  return [...levels.values()].flatMap((level) =>
    stepsOf(
      "item.create",
      "item",
      level.map(({ row }) => row),
    ),
  );
}

function triggerSteps(copies: Copy[]): StepDraft[] {
  const rows: object[] = [];
  const dependents: object[] = [];
  for (const copy of copies) {
    const triggers = copyableTriggers(copy.original);
    const ids = new Map(
      triggers.map(({ triggerid, description }, index) => [
        triggerid,
        createdId("trigger", rows.length + index, description),
      ]),
    );
    for (const trigger of triggers) {
      const dependencies = dependenciesOf(trigger, copy, ids);
      const waits = trigger.dependencies.some(({ triggerid }) => ids.has(triggerid));
      rows.push({
        ...triggerRow(trigger, copy),
        dependencies: waits ? undefined : some(dependencies),
      });
      if (waits) dependents.push({ triggerid: ids.get(trigger.triggerid), dependencies });
    }
  }
  return [
    ...stepsOf("trigger.create", "trigger", rows),
    ...stepsOf("trigger.update", "trigger's dependency", dependents),
  ];
}

/** Triggers name their items by key and need no ids, so they can follow them in one request. */
function sharingRequest(items: StepDraft[], triggers: StepDraft[]): StepDraft[] {
  const [last, first] = [items.at(-1), triggers[0]];
  if (!last || !first) return [...items, ...triggers];
  const summary = `${last.summary}; ${first.summary.toLowerCase()}`;
  const both = { ...last, summary, calls: [...last.calls, ...first.calls] };
  return [...items.slice(0, -1), both, ...triggers.slice(1)];
}

/** Lists what a copy gets, and names what it cannot. */
function described(original: Original): StepDraft {
  const items = [...copyableItems(original).keys()];
  const triggers = copyableTriggers(original);
  const left = [
    ...original.items.filter((item) => !items.includes(item)).map(({ name }) => name),
    ...original.triggers.filter((one) => !triggers.includes(one)).map((one) => one.description),
  ];
  const copied = {
    items: items.map(({ name }) => name).sort(),
    triggers: triggers.map(({ description }) => description).sort(),
  };
  return {
    summary: `Copy from ${original.name}`,
    changes: Object.entries(copied)
      .filter(([, names]) => names.length > 0)
      .map(([noun, after]) => ({ field: `${noun} from ${original.name}`, before: [], after })),
    notes: [
      ...copyNotes(original),
      left.length > 0 &&
        `Not copied, as they rest on discovered or web items: ${abridge(left, 10)}.`,
    ],
    calls: [],
    undo: NOTHING_TO_UNDO,
  };
}

export function copySteps(creations: Creation[], links: Links): StepDraft[] {
  const copies = copiesAmong(creations, links);
  const valueMaps = copies.flatMap(({ original, hostid }) =>
    original.valueMaps.map(({ name, mappings }) => ({ hostid, name, mappings })),
  );
  return [
    ...unique(copies.map(({ original }) => original)).map(described),
    ...stepsOf("valuemap.create", "value map", valueMaps),
    ...sharingRequest(itemSteps(copies), triggerSteps(copies)),
  ];
}
