-- Drops the hundreds of stock templates that no host uses, except those named in :kept. They are
-- most of the database, and 6.0 reads them all at every configuration sync. Foreign keys are off
-- for speed, so what hung from the templates is swept up afterwards.
set session_replication_role = replica;
delete from hosts where status = 3 and hostid not in (
  with recursive used(hostid) as (
    select hostid from hosts
    where flags = 0 and (status = 0 or lower(host) = any(string_to_array(lower(:'kept'), ',')))
    union select templateid from hosts_templates join used using (hostid)
  ) select hostid from used
);

do $$
declare
  sweep text;
  swept bigint;
  total bigint := 1;
begin
  while total > 0 loop
    total := 0;
    for sweep in
      select format('delete from %s c where c.%I is not null and not exists (select from %s p where p.%I = c.%2$I)',
        conrelid::regclass, child.attname, confrelid::regclass, parent.attname)
      from pg_constraint
      join pg_attribute child on (child.attrelid, child.attnum) = (conrelid, conkey[1])
      join pg_attribute parent on (parent.attrelid, parent.attnum) = (confrelid, confkey[1])
      where contype = 'f'
      union all values
        ('delete from triggers t where not exists (select from functions where triggerid = t.triggerid)'),
        ('delete from graphs g where not exists (select from graphs_items where graphid = g.graphid)'),
        ('delete from hosts h where flags = 2 and not exists (select from host_discovery where hostid = h.hostid)')
    loop
      execute sweep;
      get diagnostics swept = row_count;
      total := total + swept;
    end loop;
  end loop;
end $$;

vacuum (full, analyze);
checkpoint;
