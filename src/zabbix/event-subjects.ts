// What a problem is about never changes. A problem that one answer lists is often the next
// question's subject, and its trigger can then be read in the same request as the event itself.
import type { Context } from "./context.ts";

export interface EventSubject {
  eventid: string;
  triggerid: string;
  clock: string;
  hostids: string[];
}

type Event = Record<"eventid" | "objectid" | "clock", string>;

export const subjectOf = (event: Event, hosts: { hostid: string }[]): EventSubject => ({
  eventid: event.eventid,
  triggerid: event.objectid,
  clock: event.clock,
  hostids: hosts.map(({ hostid }) => hostid).sort(),
});

export function rememberSubject({ zabbix }: Context, subject: EventSubject): void {
  zabbix.remember(`event ${subject.eventid}`, subject);
}

/** At once if the problem has been seen before; `lookup` then only verifies it. */
export const knownSubject = (
  { zabbix }: Context,
  eventid: string,
  lookup: Promise<EventSubject | null>,
): Promise<EventSubject | null> => zabbix.remembered(`event ${eventid}`, () => lookup);
