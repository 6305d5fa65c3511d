import type { Operation } from "../define.ts";
import { hostInvestigate, hostStatus } from "./host-health.ts";
import { hostGet, hostList } from "./hosts.ts";
import { maintenanceList } from "./maintenance.ts";
import { metricsHistory } from "./metrics-history.ts";
import { metricsLatest } from "./metrics-latest.ts";
import { problemsGet } from "./problem.ts";
import { problemsList } from "./problems.ts";
import { resolve } from "./resolve.ts";
import { triggersList } from "./triggers.ts";
import { unreachable } from "./unreachable.ts";

export const oncall: Operation[] = [
  problemsList,
  problemsGet,
  hostList,
  hostGet,
  hostStatus,
  hostInvestigate,
  metricsLatest,
  metricsHistory,
  resolve,
  unreachable,
  triggersList,
  maintenanceList,
];
