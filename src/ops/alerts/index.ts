import type { Operation } from "../define.ts";

export const alerts: Operation[] = [];
