import { overlapOf } from "../../../domain/time.ts";
import { eventMeets, tagCondition } from "./conditions.ts";
import type { EventFacts, Host, MaintenanceHold } from "./model.ts";
import { all, any, type Truth } from "./truth.ts";

const ANY_TAG = "2";

function takesEvent({ tags, tags_evaltype }: MaintenanceHold, event: EventFacts): Truth {
  const alternatives = Map.groupBy(tags, ({ tag }) => (tags_evaltype === ANY_TAG ? "" : tag));
  const has = ({ tag, value, operator }: (typeof tags)[number]): Truth =>
    eventMeets(event, tagCondition(tag, value, operator));
  return all([...alternatives.values()].map((group) => any(group.map(has))));
}

/** When maintenance suppresses an event: while one window takes its tags and each of its hosts is in some window. */
export function maintenanceHolds(event: EventFacts, hosts: Host[]): MaintenanceHold[] {
  return hosts.flatMap((host) => {
    let holds = host.maintenance.flatMap((hold) => {
      const takes = takesEvent(hold, event);
      return takes === false ? [] : { ...hold, certain: hold.certain && takes === true };
    });
    for (const other of hosts.filter((candidate) => candidate !== host)) {
      holds = holds
        .flatMap((hold) =>
          other.maintenance.map((run) => ({
            ...hold,
            ...overlapOf(run, hold),
            certain: run.certain && hold.certain,
          })),
        )
        .filter(({ from, to }) => from < to);
    }
    return holds;
  });
}
