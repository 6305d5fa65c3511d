import type { Operation } from "../define.ts";

export const changes: Operation[] = [];
