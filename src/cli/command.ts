import type { TProperties } from "typebox";
import type { Declaration, Input, Result } from "../core/declaration.ts";
import type { System } from "../core/system.ts";
import type { Ui } from "../core/ui.ts";
import type { Call } from "../execute/call.ts";
import type { Runtime } from "../execute/runtime.ts";
import type { Operation } from "../ops/define.ts";

export interface Shell {
  system: System;
  runtime: Runtime;
  call: Call;
  ui: Ui;
  /** Whether a person is there to answer a prompt. */
  interactive: boolean;
  /** The commands that are loaded: all of them, unless a read is running. */
  commands: Command[];
}

/**
 * A command that exists only at the command line, because it concerns this machine or needs a
 * person.
 */
export interface Local<Params extends TProperties = TProperties, Data = unknown>
  extends Declaration<Params, Data> {
  kind: "local";
  /** It writes its own output: there is no envelope, and a failure goes to stderr. */
  ownsOutput?: boolean;
  /** It may ask a person something, so no spinner runs beside it. */
  prompts?: boolean;
  /** It runs while no other process edits the configuration. */
  editsConfig?: boolean;
  run(input: Input<Params>, shell: Shell): Promise<Result<Data>>;
}

export type Command = Operation | Local;

/** Enough to recognise and to suggest a command, without loading its code. */
export interface CatalogueEntry
  extends Pick<Declaration, "name" | "positional" | "image" | "file"> {
  /** For a read, which can run with no other command loaded. */
  load?(): Promise<Operation>;
}

export const defineLocal = <Params extends TProperties, Data>(
  local: Omit<Local<Params, Data>, "kind">,
): Local => ({ ...local, kind: "local" }) as unknown as Local;
