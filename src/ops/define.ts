import type { TProperties } from "typebox";
import type { Declaration, Input, Result } from "../core/declaration.ts";
import type { Context } from "../zabbix/context.ts";

export interface Read<Params extends TProperties = TProperties, Data = unknown> extends Declaration<Params, Data> {
  kind: "read";
  run(input: Input<Params>, context: Context): Promise<Result<Data>>;
}

export type Operation = Read;

/** Write `run` before `view`, so that the type of the data is known by then. */
export const defineRead = <Params extends TProperties, Data>(read: Omit<Read<Params, Data>, "kind">): Read =>
  ({ ...read, kind: "read" }) as unknown as Read;
