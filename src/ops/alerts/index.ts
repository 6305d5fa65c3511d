import type { Operation } from "../define.ts";
import { alertCoverage } from "./coverage.ts";
import { alertWhy } from "./why.ts";

export const alerts: Operation[] = [alertWhy, alertCoverage];
