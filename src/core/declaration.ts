import type { Static, TObject, TProperties } from "typebox";
import type { ErrorBody, Meta } from "./envelope.ts";
import type { Page } from "./paging.ts";
import type { Block, Ui } from "./ui.ts";

export type Input<Params extends TProperties> = Static<TObject<Params>>;

/**
 * What every operation and command states once. Its help, schema, tool and reference entry are made
 * from this.
 */
export interface Declaration<Params extends TProperties = TProperties, Data = unknown> {
  /** `a.b` is the command `a b`. */
  name: string;
  /** One line. */
  summary: string;
  /**
   * What a caller must know to read the answer rightly; part of help and of the tool description.
   */
  details?: string;
  /** The MCP tool that offers it, if one does. */
  tool?: string;
  input: Params;
  positional?: NoInfer<keyof Params & string>[];
  /** The input for which `-` at the CLI means standard input. */
  stdin?: NoInfer<keyof Params & string>;
  /** The input that holds a file's text. At the CLI its place is taken by `file`, the path. */
  file?: NoInfer<keyof Params & string>;
  /** The flag that asks for a picture. At the CLI it takes the name of the file to write. */
  image?: NoInfer<keyof Params & string>;
  examples: NoInfer<Record<string, Partial<Input<Params>>>>;
  /** The page for a terminal. Without one, the data is laid out by its shape. */
  view?(data: Data, ui: Ui): Block[];
  /** What to show at a terminal above an error, from its details. */
  viewFailure?(error: ErrorBody, ui: Ui): Block;
}

export interface Result<Data = unknown> {
  data: Data;
  page?: Page;
  /** For data that is a bare list, and so has no place to echo the window that it covers. */
  window?: Meta["window"];
  /** A PNG to send beside the envelope. */
  image?: Uint8Array;
  /** The same answer in the finer detail that a terminal can draw. JSON never holds it. */
  forView?: () => Data;
}
