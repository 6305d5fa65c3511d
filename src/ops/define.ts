import type { TProperties } from "typebox";
import type { WriteScope } from "../config/config-file.ts";
import type { Declaration, Input, Result } from "../core/declaration.ts";
import type { Draft } from "../domain/change.ts";
import type { Context } from "../zabbix/context.ts";

export interface Read<Params extends TProperties = TProperties, Data = unknown>
  extends Declaration<Params, Data> {
  kind: "read";
  run(input: Input<Params>, context: Context): Promise<Result<Data>>;
}

/** A write only describes its change. The gate classifies, stores and sends it. */
export interface Write<Params extends TProperties = TProperties> extends Declaration<Params> {
  kind: "write";
  /** Lets a profile without it be refused at once. The gate works out the real one from the calls. */
  scope?: WriteScope;
  /** What the tool list says after the parameters' names, where those alone would leave a model guessing. */
  hint?: string;
  plan(
    input: Input<Params>,
    context: Context,
    history: { draftUndo(planId: string): Promise<Draft> },
  ): Promise<Draft>;
}

/** The raw API reads or writes, by method. */
export interface ReadOrWrite extends Read, Omit<Write, "kind"> {
  writes(input: Record<string, unknown>): Promise<boolean>;
}

export type Operation = Read | Write;
export type Change = Write | ReadOrWrite;

export const isChange = (operation: Operation): operation is Change => "plan" in operation;

/** Write `run` before `view`, so that the type of the data is known by then. */
export const defineRead = <Params extends TProperties, Data>(
  read: Omit<Read<Params, Data>, "kind">,
): Read => ({ ...read, kind: "read" }) as unknown as Read;

export const defineWrite = <Params extends TProperties>(
  write: Omit<Write<Params>, "kind">,
): Write => ({ ...write, kind: "write" }) as unknown as Write;
