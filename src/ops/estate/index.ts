import type { Operation } from "../define.ts";

export const estate: Operation[] = [];
