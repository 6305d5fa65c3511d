import type { Operation } from "../define.ts";
import { metricsTop } from "./metrics-top.ts";
import { report } from "./report.ts";
import { timeline } from "./timeline.ts";
import { triage } from "./triage.ts";

export const estate: Operation[] = [triage, timeline, metricsTop, report];
