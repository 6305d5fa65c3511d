-- What has happened in the fleet lately. Times count from the lab's start, so none of it is in the
-- saved image. Keys and database triggers are off for speed.
set session_replication_role = replica;
select extract(epoch from now())::int as now \gset

create temp table host as
select hostid, substr(host, 6)::int as n from hosts where host like 'node-%' and flags = 0;

-- The server forgets the availability of hosts whose proxy has long been silent.
update proxy_rtdata set lastaccess = :now;
update interface set available = 1 from host where host.hostid = interface.hostid;
update interface set available = 2, errors_from = :now - 3600,
  error = 'Get value from agent failed: Cannot establish TCP connection: [111] Connection refused'
from host where host.hostid = interface.hostid and n between 101 and 100 + :unreachable;

-- The server would work these out from made-up values, and raise problems of its own.
update items set delay = '1d' from host where host.hostid = items.hostid and type = 15;

-- One host in sixteen has an item that its agent cannot read.
update item_rtdata set state = 1, error = 'Cannot read from file.'
from items join host using (hostid)
where items.itemid = item_rtdata.itemid and key_ like '%/eth0/speed%' and n % 16 = 0;

create temp table watch as
select distinct triggerid, n, itemid, priority, triggers.description as name
from triggers join functions using (triggerid) join items using (itemid) join host using (hostid)
where triggers.flags in (0, 4) and triggers.description ~
  'High CPU utilization|Space is low|High memory|agent is not available|Link down|Unavailable by ICMP';
delete from watch a using watch b where a.triggerid = b.triggerid and a.itemid > b.itemid;
analyze watch;

create temp table incident (triggerid bigint, clock int, r_clock int);
insert into incident select triggerid, :now - 3600 from watch
where name like '%agent is not available' and n between 101 and 100 + :unreachable;
insert into incident select triggerid, :now - 1500 - n % 60 from watch
where name like '%Unavailable by ICMP%' and n % 20 = 7;
insert into incident select triggerid, :now - 60 - (triggerid * 7919) % 86400 from watch
where name ~ 'High CPU|Space is low' and n <> 3
order by name like '%CPU%' desc, n, triggerid
limit :open_problems - (select count(*) from incident);

-- Every fifth resolved problem falls on one of twenty noisy triggers.
create temp table quiet as
select row_number() over (order by md5(triggerid::text)) - 1 as place, triggerid from watch
where triggerid not in (select triggerid from incident);
insert into incident
select triggerid, clock, clock + 60 + k * 37 % 480
from generate_series(1, :resolved_problems) k
cross join lateral (select :now - 900 - 600000::bigint * k / :resolved_problems) t(clock)
join quiet on place = case when k % 5 = 0 then k / 5 % 20 else 20 + k * 7 % 3000 end;

:events

-- The teams take Average and worse.
insert into alerts (alertid, actionid, eventid, userid, clock, mediatypeid, sendto, subject,
  message, status, esc_step, parameters)
select 1000000 + row_number() over (), actionid, eventid, userid, opened.clock + 2,
  media.mediatypeid, sendto,
  'Problem: ' || opened.name, 'Original problem ID: ' || eventid, 1, 1, '{}'
from opened join watch using (triggerid) join host using (n) join hosts_groups using (hostid)
join conditions on conditiontype = 0 and conditions.value = hosts_groups.groupid::text
join operations using (actionid) join opmessage_grp using (operationid)
join users_groups using (usrgrpid) join media using (userid)
where opened.priority >= 3;

-- Each item's usual value, from which fleet.ts writes values.
create table lab_level as
select itemid, n, value_type, key_, case
    when itemid in (select itemid from watch join triggers using (triggerid) where value = 1)
      then case when units = '%' then 91 + itemid % 80 / 10.0 else 0 end
    when key_ ~ 'ping$|available\]|status|operstate|^net\.tcp\.service\[' then 1
    when units = '%' then 20 + itemid % 397 / 10.0
    when units in ('B', 'bps', 'uptime') then 1e6 * (1 + itemid % 997)
    else 1 + itemid % 97
  end::float as level
from items join host using (hostid) join item_rtdata using (itemid)
where flags in (0, 4) and history <> '0' and state = 0 and n not between 101 and 100 + :unreachable;
analyze lab_level;

-- A week of trends for disks, which grow by up to two points a day.
insert into trends (itemid, clock, num, value_min, value_avg, value_max)
select itemid, :now / 3600 * 3600 - age * 3600, 60, value - 0.1, value, value + 0.1
from lab_level, generate_series(168, 1, -1) age,
  lateral (select level - age * (n % 21) / 240.0::float) t(value)
where key_ like 'vfs.fs.dependent.size[%,pused]';

-- And for the items by which Zabbix knows that a host is there, with their last hours' values.
create temp table life_sign as
select itemid from items join host using (hostid)
where key_ in ('zabbix[host,agent,available]', 'zabbix[host,snmp,available]', 'icmpping');
insert into trends_uint (itemid, clock, num, value_min, value_avg, value_max)
select itemid, :now / 3600 * 3600 - age * 3600, 60, 1, 1, 1
from generate_series(168, 1, -1) age, life_sign order by age desc;
insert into history_uint (itemid, clock, value)
select itemid, clock, 1 from generate_series(:now - 8400, :now - 60, 60) clock, life_sign
order by clock;

-- Some of the configuration's audit log moves to the last day.
update auditlog set clock = :now - abs(hashtext(recordsetid)) % 86400
where auditid in (
  select auditid from auditlog where resourcetype = 4 order by auditid desc limit 300
);

-- Zabbix refills this from each table's highest id.
delete from ids;
analyze events, event_tag, event_recovery, problem, problem_tag, alerts, trends, trends_uint,
  history_uint, interface;
