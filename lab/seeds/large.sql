-- The bulk of the large estates. large.ts sets the :variables and has made the groups.
-- Keys and database triggers are off for speed; the server reads everything afresh when it starts.
set session_replication_role = replica;
select extract(epoch from now())::int as now \gset
\set base 1000000

create temp table host as
select n, :base + n as hostid, 'node-' || lpad(n::text, 5, '0') as name, groupid,
  n between 101 and 100 + :unreachable as unreachable
from generate_series(1, :hosts) n
join hstgrp on hstgrp.name = 'Sites/' || lpad((1 + (n - 1) % :sites)::text, 2, '0');

create temp table metric (
  slot, key, name, units, value_type, healthy, failing,
  problem, severity, scope
) as values
  (0, 'system.cpu.util', 'CPU utilization', '%', 0, 20, 85,
    'High CPU utilization', 2, 'performance'),
  (1, 'vfs.fs.size[/,pused]', '/: Space utilization', '%', 0, 40, 85,
    'Disk space is low on /', 2, 'capacity'),
  (2, 'app.error.rate', 'Application error rate', '%', 0, 0, 85,
    'Most requests are failing', 4, 'availability'),
  (3, 'raid.degraded', 'RAID: Degraded share', '%', 0, 0, 85,
    'RAID array has failed', 5, 'availability');
insert into metric (slot, key, name, units, value_type, healthy)
select n, format('app.worker[%s]', n),
  format('Worker %s: %s', n, (array['Response time', 'Memory used'])[1 + n % 2]),
  (array['s', 'B'])[1 + n % 2], 3 * (n % 2), (array[0, 1e8])[1 + n % 2]
from generate_series(4, 39) n;

-- An item, its trigger and the trigger's function share one id.
create temp view item as
select :base + n * 40 + slot as id, n, hostid, unreachable and slot = 39 as pings, metric.*
from host, metric;

insert into hosts (hostid, host, name, name_upper) select hostid, name, name, upper(name) from host;
insert into hosts_groups (hostgroupid, hostid, groupid) select hostid, hostid, groupid from host;
insert into interface (interfaceid, hostid, main, type, port, available, error, errors_from)
select hostid, hostid, 1, 1, :closed_port, 2 * unreachable::int,
  case when unreachable then 'Get value from agent failed: Connection refused' else '' end,
  (:now - 3600) * unreachable::int
from host;
insert into items (itemid, hostid, type, key_, name, units, value_type, delay, history, interfaceid)
select id, hostid, 2, key, name, units, value_type, '0', '90d', null from item where not pings
union all select id, hostid, 0, 'agent.ping', 'Zabbix agent ping', '', 3, '1m', '90d', hostid
from item where pings;
insert into item_rtdata (itemid) select id from item;
insert into triggers (triggerid, expression, description, priority)
select id, format('{%s}>80', id), problem, severity from item where slot < 4;
insert into functions (functionid, itemid, triggerid, name, parameter)
select id, id, id, 'last', '$' from item where slot < 4;
insert into trigger_tag (triggertagid, triggerid, tag, value)
select id, id, 'scope', scope from item where slot < 4;

\if :since_7_0
insert into host_rtdata (hostid) select hostid from host;
insert into item_rtname (itemid, name_resolved, name_resolved_upper)
select itemid, name, upper(name) from items where itemid > :base;
insert into hgset (hgsetid, hash)
select distinct :base + groupid, encode(sha256(groupid::text::bytea), 'hex') from host;
insert into hgset_group (hgsetid, groupid) select distinct :base + groupid, groupid from host;
insert into host_hgset (hostid, hgsetid) select hostid, :base + groupid from host;
\else
update items set name_upper = upper(name) where itemid > :base;
\endif

-- Host 1 has three problems, host 2 the old disaster, and host 3, which is in maintenance, none.
create temp table incident (triggerid bigint, clock int, r_clock int);
insert into incident select id, :now - 600 * (slot + 1) from item where n = 1 and slot < 3;
insert into incident select id, :now - 30 * 86400 from item where n = 2 and slot = 3;
insert into incident select id, :now - 60 - (id::bigint * 7919) % 86400 from item
where n > 3 and slot < 2
order by slot, n limit :open_problems - 4;
-- Every fifth resolved problem falls on one of twenty noisy hosts.
insert into incident
select
  :base + 40 * (case when k % 5 = 0 then 4 + k / 5 % 20 else 24 + k * 7 % (:hosts - 24) end) + 2,
  clock, clock + 60 + k * 37 % 840
from generate_series(1, :resolved_problems) k,
  lateral (select :now - 900 - 600000::bigint * k / :resolved_problems) t(clock);

:events

create temp table latest as
select id, n, slot, value_type,
  (case when triggers.value = 1 then failing else healthy end) + id % 97 / 10.0 as value
from item left join triggers on triggerid = id where slot < 4 or n <= :full_hosts;
insert into history (itemid, clock, value) select id, :now, value from latest where value_type = 0;
insert into history_uint (itemid, clock, value) select id, :now, value from latest
where value_type = 3;
insert into history (itemid, clock, value)
select id, :now - age * 60, case
    when age < 10 then value
    when age = 1200 then 99.5
    else round(35 + 15 * sin(age / 90.0)::numeric, 2)
  end
from latest, generate_series(1, 1439) age where n = 1 and slot = 0;
-- Disks grow by up to two points a day.
insert into trends (itemid, clock, num, value_min, value_avg, value_max)
select id, :now / 3600 * 3600 - age * 3600, 60, level - 0.1, level, level + 0.1
from latest, generate_series(168, 1, -1) age,
  lateral (select value::float - age * (n % 21) / 240.0::float) t(level) where slot = 1;

-- Zabbix refills this from each table's highest id.
delete from ids;
analyze;
