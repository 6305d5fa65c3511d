export interface Output {
  isTerminal: boolean;
  /** False once the reader has gone. */
  write(text: string): Promise<boolean>;
}

/** The process, as the front ends see it. */
export interface System {
  env: Readonly<Record<string, string | undefined>>;
  stdin: { isTerminal: boolean; stream(): ReadableStream<Uint8Array> };
  stdout: Output;
  stderr: Output;
  columns(): number | undefined;
  /** Takes over SIGINT and SIGTERM, for a command that must stop cleanly. */
  onStop(handler: () => void): void;
}
