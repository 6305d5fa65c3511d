import type { TProperties } from "typebox";
import type { WriteScope } from "../config/config-file.ts";
import type { Declaration, Input, Result } from "../core/declaration.ts";
import type { Draft } from "../domain/change.ts";
import type { Context } from "../zabbix/context.ts";
import { explainEmptyPage, readAtSite } from "./site-input.ts";

/** The changes that were made earlier. */
export interface History {
  draftUndo(planId: string): Promise<Draft>;
}

interface Reading<Params extends TProperties, Data> {
  run(input: Input<Params>, context: Context): Promise<Result<Data>>;
}

/** A write only describes its change. The gate classifies, stores and sends it. */
interface Writing<Params extends TProperties> {
  /** Lets a profile without it be refused at once. The gate works out the real one. */
  scope?: WriteScope;
  /** What the tool list adds to the parameters' names, where those leave a model guessing. */
  hint?: string;
  plan(input: Input<Params>, context: Context, history: History): Promise<Draft>;
}

export interface Read<Params extends TProperties = TProperties, Data = unknown>
  extends Declaration<Params, Data>,
    Reading<Params, Data> {
  kind: "read";
}

export interface Write<Params extends TProperties = TProperties>
  extends Declaration<Params>,
    Writing<Params> {
  kind: "write";
}

/** Reads or writes, depending on its input. */
export interface ReadOrWrite<Params extends TProperties = TProperties, Data = unknown>
  extends Declaration<Params, Data>,
    Reading<Params, Data>,
    Writing<Params> {
  kind: "read-or-write";
  writes(input: Input<Params>): Promise<boolean>;
}

export type Operation = Read | Write | ReadOrWrite;
export type Change = Write | ReadOrWrite;

export const isChange = (operation: Operation): operation is Change => operation.kind !== "read";

// Each body is checked against its own input here; the registry then holds them all as one type.

/** Write `run` before `view`, so that the type of the data is known by then. */
export function defineRead<Params extends TProperties, Data>(
  read: Omit<Read<Params, Data>, "kind">,
): Read {
  const run: typeof read.run = async (input, context) => {
    const result = await read.run(await readAtSite(context, input, { isChange: false }), context);
    if (result.page?.total === 0) await explainEmptyPage(context, input);
    return result;
  };
  return { ...read, run, kind: "read" } as unknown as Read;
}

export function defineWrite<Params extends TProperties>(write: Omit<Write<Params>, "kind">): Write {
  const plan: typeof write.plan = async (input, context, history) =>
    write.plan(await readAtSite(context, input, { isChange: true }), context, history);
  return { ...write, plan, kind: "write" } as unknown as Write;
}

export const defineReadOrWrite = <Params extends TProperties, Data>(
  operation: Omit<ReadOrWrite<Params, Data>, "kind">,
): ReadOrWrite => ({ ...operation, kind: "read-or-write" }) as unknown as ReadOrWrite;
