import { ANY_TAG } from "../../../domain/tags.ts";
import { overlapOf } from "../../../domain/time.ts";
import { eventMeets, TYPE, tagCondition } from "./conditions.ts";
import type { EventFacts, Host, MaintenanceHold } from "./firing.ts";
import { agreed, all, any, type Truth } from "./truth.ts";

function takesTags({ tags, tags_evaltype }: MaintenanceHold, event: EventFacts): Truth {
  const alternatives = Map.groupBy(tags, ({ tag }) => (tags_evaltype === `${ANY_TAG}` ? "" : tag));
  const has = ({ tag, value, operator }: (typeof tags)[number]): Truth =>
    eventMeets(event, tagCondition(tag, value, operator));
  return all([...alternatives.values()].map((group) => any(group.map(has))));
}

/** How 8.0 combines several tests of the name is not documented, so they count where they agree. */
function takesName({ event_names }: MaintenanceHold, event: EventFacts): Truth {
  if (event_names.length === 0) return true;
  const conditions = event_names.map((test) => ({ conditiontype: TYPE.name, value2: "", ...test }));
  return agreed(conditions.map((condition) => eventMeets(event, condition)));
}

const taking = (holds: MaintenanceHold[], event: EventFacts): MaintenanceHold[] =>
  holds.flatMap((hold) => {
    const takes = all([takesTags(hold, event), takesName(hold, event)]);
    return takes === false ? [] : { ...hold, certain: hold.certain && takes === true };
  });

const whileAlsoIn = (holds: MaintenanceHold[], { maintenance }: Host): MaintenanceHold[] =>
  holds
    .flatMap((hold) =>
      maintenance.map((run) => ({
        ...hold,
        ...overlapOf(run, hold),
        certain: run.certain && hold.certain,
      })),
    )
    .filter(({ from, to }) => from < to);

/**
 * When maintenance suppresses an event: while one window takes it, and either names its trigger
 * (`ofTrigger`) or covers one of its hosts while all the others are in some window too.
 */
export function maintenanceHolds(
  event: EventFacts,
  hosts: Host[],
  ofTrigger: MaintenanceHold[],
): MaintenanceHold[] {
  const ofHosts = hosts.flatMap((host) => {
    const others = hosts.filter((other) => other !== host);
    return others.reduce(whileAlsoIn, taking(host.maintenance, event));
  });
  return [...taking(ofTrigger, event), ...ofHosts];
}
