// A later Zabbix may give a window settings that are not known here. Sending it back would drop
// them.
import { unique, words } from "../../../core/collections.ts";
import { PERIOD_TYPE, type Schedule } from "../../../domain/schedules.ts";

export const WINDOW_FIELDS = words(`maintenanceid name description maintenance_type active_since
  active_till tags_evaltype hosts hostgroups tags timeperiods triggers event_names`);
const KNOWN = {
  // On 6.0 the row also keeps its host groups under their older name.
  window: [...WINDOW_FIELDS, "groups"],
  timeperiods: words(
    "timeperiodid timeperiod_type every month dayofweek day start_time period start_date",
  ),
  tags: words("maintenancetagid maintenanceid tag operator value"),
};

const strangersIn = (rows: object[], known: string[]): string[] =>
  unique(rows.flatMap(Object.keys)).filter((field) => !known.includes(field));

export function unknownInPeriods({ timeperiods }: Schedule): string[] {
  const types: string[] = Object.values(PERIOD_TYPE);
  const ofOtherType = timeperiods.filter(({ timeperiod_type }) => !types.includes(timeperiod_type));
  return [
    ...strangersIn(timeperiods, KNOWN.timeperiods),
    ...ofOtherType.map(({ timeperiod_type }) => `period type ${timeperiod_type}`),
  ];
}

export const unknownFields = (window: Schedule & { tags: object[] }): string[] => [
  ...strangersIn([window], KNOWN.window),
  ...strangersIn(window.tags, KNOWN.tags),
  ...unknownInPeriods(window),
];
