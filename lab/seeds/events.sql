-- Writes the events and problems of the table `incident (triggerid, clock, r_clock)`.
analyze incident;

-- Event ids rise with time, as the server's do.
create temp table event as
select (select coalesce(max(eventid), 0) from events) + row_number() over (order by at) as eventid,
  incident.*, at, edge.value, description as name, priority
from incident join triggers using (triggerid),
  lateral (values (clock, 1), (r_clock, 0)) edge(at, value)
where at is not null;

create temp table opened as
select began.*, ended.eventid as r_eventid from event began
left join event ended
  on (ended.triggerid, ended.clock, ended.value) = (began.triggerid, began.clock, 0)
where began.value = 1;

insert into events (eventid, objectid, clock, value, name, severity)
select eventid, triggerid, at, value, name, priority * value from event;
insert into event_tag (eventtagid, eventid, tag, value)
select (select coalesce(max(eventtagid), 0) from event_tag) + row_number() over (),
  eventid, tag, trigger_tag.value
from event join trigger_tag using (triggerid);
insert into event_recovery (eventid, r_eventid)
select eventid, r_eventid from opened where r_eventid is not null;

analyze opened, event_tag;

-- The housekeeper keeps a resolved problem in this table for a day.
insert into problem (eventid, objectid, clock, name, severity, r_eventid, r_clock)
select eventid, triggerid, clock, name, priority, r_eventid, coalesce(r_clock, 0) from opened
where r_clock is null or r_clock >= :now - 86400;
insert into problem_tag (problemtagid, eventid, tag, value)
select eventtagid, eventid, tag, value from event_tag
where eventid in (select eventid from opened where r_clock is null or r_clock >= :now - 86400);
update triggers set value = 1, lastchange = clock
from opened where opened.triggerid = triggers.triggerid and r_eventid is null;
