import type { Operation } from "../define.ts";
import { maintenanceCreate } from "./maintenance-create.ts";
import { maintenanceDelete, maintenanceExpire, maintenanceExtend } from "./maintenance-edit.ts";
import { undo } from "./undo.ts";

export const changes: Operation[] = [maintenanceCreate, maintenanceExtend, maintenanceExpire, maintenanceDelete, undo];
