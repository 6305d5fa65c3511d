// Written by `npm run generate`.
import { alertCoverage } from "./alert/coverage.ts";
import { alertWhy } from "./alert/why.ts";
import { apiCall } from "./api/call.ts";
import { changesList } from "./changes/list.ts";
import type { Operation } from "./define.ts";
import { discoveryRulesList } from "./discovery/list.ts";
import { setLostResources } from "./discovery/set-lost-resources.ts";
import { groupsList } from "./groups/list.ts";
import { hostCreate } from "./hosts/create.ts";
import { hostGet } from "./hosts/get.ts";
import { hostImport } from "./hosts/import.ts";
import { hostInvestigate } from "./hosts/investigate.ts";
import { hostList } from "./hosts/list.ts";
import { hostStatus } from "./hosts/status.ts";
import { hostSwitches } from "./hosts/switch.ts";
import { unreachable } from "./hosts/unreachable.ts";
import { hostUpdate } from "./hosts/update.ts";
import { itemsList } from "./items/list.ts";
import { itemsRecheck } from "./items/recheck.ts";
import { itemSwitches } from "./items/switch.ts";
import { itemsUpdate } from "./items/update.ts";
import { macrosList } from "./macros/list.ts";
import { maintenanceCreate } from "./maintenance/create.ts";
import { maintenanceDelete } from "./maintenance/delete.ts";
import { maintenanceExpire } from "./maintenance/expire.ts";
import { maintenanceExtend } from "./maintenance/extend.ts";
import { maintenanceList } from "./maintenance/list.ts";
import { mediaTypesList } from "./mediatypes/list.ts";
import { mediaTypeSwitches } from "./mediatypes/switch.ts";
import { metricsChanged } from "./metrics/changed.ts";
import { metricsHistory } from "./metrics/history.ts";
import { metricsLatest } from "./metrics/latest.ts";
import { metricsTop } from "./metrics/top.ts";
import { eventsAcknowledge } from "./problems/acknowledge.ts";
import { problemsGet } from "./problems/get.ts";
import { problemsList } from "./problems/list.ts";
import { problemsWait } from "./problems/wait.ts";
import { proxiesList } from "./proxies/list.ts";
import { report } from "./report/report.ts";
import { resolve } from "./resolve/resolve.ts";
import { servicesList } from "./services/list.ts";
import { templatesList } from "./templates/list.ts";
import { timeline } from "./timeline/timeline.ts";
import { triage } from "./triage/triage.ts";
import { triggersBacktest } from "./triggers/backtest.ts";
import { triggersList } from "./triggers/list.ts";
import { triggerSwitches } from "./triggers/switch.ts";
import { thresholdsSet } from "./triggers/thresholds.ts";
import { triggersUpdate } from "./triggers/update.ts";
import { triggersWhy } from "./triggers/why.ts";
import { undo } from "./undo/undo.ts";

/** Commands, help, completion, MCP tools, `schema` and the reference are all made from this. */
export const operations: Operation[] = [
  alertCoverage,
  alertWhy,
  apiCall,
  changesList,
  discoveryRulesList,
  setLostResources,
  groupsList,
  hostCreate,
  hostGet,
  hostImport,
  hostInvestigate,
  hostList,
  hostStatus,
  ...hostSwitches,
  unreachable,
  hostUpdate,
  itemsList,
  itemsRecheck,
  ...itemSwitches,
  itemsUpdate,
  macrosList,
  maintenanceCreate,
  maintenanceDelete,
  maintenanceExpire,
  maintenanceExtend,
  maintenanceList,
  mediaTypesList,
  ...mediaTypeSwitches,
  metricsChanged,
  metricsHistory,
  metricsLatest,
  metricsTop,
  eventsAcknowledge,
  problemsGet,
  problemsList,
  problemsWait,
  proxiesList,
  report,
  resolve,
  servicesList,
  templatesList,
  timeline,
  triage,
  triggersBacktest,
  triggersList,
  ...triggerSwitches,
  thresholdsSet,
  triggersUpdate,
  triggersWhy,
  undo,
];
