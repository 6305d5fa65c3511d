-- Drops the hundreds of stock templates that no host uses. They are most of the database, and 6.0 reads them all at
-- every configuration sync. Foreign keys are off here, so what hung from them is swept up afterwards.
analyze;
delete from hosts where status = 3 and hostid not in (
  with recursive used(hostid) as (
    select hostid from hosts where status = 0 and flags = 0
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
