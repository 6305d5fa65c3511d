import type { Operation } from "../define.ts";
import { eventsAcknowledge } from "./acknowledge.ts";
import { apiCall } from "./api-call.ts";
import { discoveryRulesList } from "./discovery-rules.ts";
import { setLostResources } from "./lost-resources.ts";
import { maintenanceCreate } from "./maintenance-create.ts";
import { maintenanceDelete, maintenanceExpire, maintenanceExtend } from "./maintenance-edit.ts";
import { mediaTypeSwitches, mediaTypesList } from "./media-types.ts";
import { itemsRecheck } from "./recheck.ts";
import { thresholdsSet } from "./thresholds.ts";
import { triggerSwitches } from "./triggers.ts";
import { undo } from "./undo.ts";

export const changes: Operation[] = [
  maintenanceCreate,
  maintenanceExtend,
  maintenanceExpire,
  maintenanceDelete,
  eventsAcknowledge,
  ...triggerSwitches,
  mediaTypesList,
  ...mediaTypeSwitches,
  discoveryRulesList,
  setLostResources,
  thresholdsSet,
  itemsRecheck,
  undo,
  apiCall,
];
