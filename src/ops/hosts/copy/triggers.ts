// The trigger.create rows that give a copy its original's own triggers.
import { indexBy } from "../../../core/collections.ts";
import { foundId, pick } from "../../../domain/change.ts";
import { NOT_INHERITED } from "../../../domain/codes.ts";
import { spellExpression } from "../../../domain/expressions.ts";
import { type Copy, copyableItems, readdressed } from "./items.ts";
import { MADE_BY_HAND, type Original, type TriggerRow } from "./original.ts";

const FIELDS = `description opdata comments priority status type url url_name recovery_mode
  correlation_mode correlation_tag manual_close tags`.split(/\s+/);

/** Those whose items on the original will all be on the copy. */
export function copyableTriggers(original: Original): TriggerRow[] {
  const inherited = original.allItems.filter(
    ({ flags, templateid }) => flags === MADE_BY_HAND && templateid !== NOT_INHERITED,
  );
  const present = indexBy([...inherited, ...copyableItems(original).keys()], "itemid");
  return original.triggers.filter(({ items }) =>
    items.every(({ itemid, hostid }) => hostid !== original.hostid || present.has(itemid)),
  );
}

export function triggerRow(trigger: TriggerRow, copy: Copy): object {
  const pathOf = (id: string): string | undefined => {
    const item = trigger.items.find(({ itemid }) => itemid === id);
    const owner = trigger.hosts.find(({ hostid }) => hostid === item?.hostid);
    return `/${owner?.hostid === copy.original.hostid ? copy.host : owner?.host}/${item?.key_}`;
  };
  const spelt = (stored: string): string => spellExpression(stored, trigger.functions, pathOf);
  return {
    ...pick(trigger, FIELDS),
    expression: spelt(trigger.expression),
    recovery_expression: spelt(trigger.recovery_expression),
    event_name: readdressed(trigger.event_name, copy),
  };
}

/**
 * A dependency on another host's trigger stays, and one on the original's becomes one on the
 * copy's. `copiedIds` stand for the ids of the copied triggers, by those of their originals.
 */
export function dependenciesOf(
  trigger: TriggerRow,
  { original, host }: Copy,
  copiedIds: Map<string, string>,
): { triggerid: string }[] {
  const ids = trigger.dependencies.flatMap(({ triggerid }) => {
    const onOriginal = original.allTriggers.find((one) => one.triggerid === triggerid);
    if (!onOriginal) return triggerid;
    const { templateid } = onOriginal;
    if (templateid === NOT_INHERITED) return copiedIds.get(triggerid) ?? [];
    return foundId("trigger", { host }, { templateid });
  });
  return ids.map((triggerid) => ({ triggerid }));
}
