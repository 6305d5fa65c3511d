import { alerts } from "./alerts/index.ts";
import { changes } from "./changes/index.ts";
import type { Operation } from "./define.ts";
import { estate } from "./estate/index.ts";
import { oncall } from "./oncall/index.ts";

/** The registry. Commands, help, completion, MCP tools, `schema` and the reference are all made from it. */
export const operations: Operation[] = [...estate, ...oncall, ...alerts, ...changes];
