// The only owner of the process and its environment. Everything else loads lazily, so that
// --version costs nothing.

import { PRODUCT, VERSION } from "./core/product.ts";
import type { System } from "./core/system.ts";

const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) {
  await Bun.write(Bun.stdout, `${PRODUCT} ${VERSION}\n`);
} else {
  const [{ isatty }, { runCli }] = await Promise.all([import("node:tty"), import("./cli/run.ts")]);
  // A reader that has seen enough, such as `head`, closes the pipe; that is no error.
  const writer = (stream: Bun.BunFile) => (text: string) =>
    Bun.write(stream, text).then(
      () => true,
      (error) => {
        if (error.code !== "EPIPE") throw error;
        return false;
      },
    );
  const system: System = {
    env: process.env,
    stdin: { isTerminal: isatty(0), stream: () => Bun.stdin.stream() },
    stdout: { isTerminal: isatty(1), write: writer(Bun.stdout) },
    stderr: { isTerminal: isatty(2), write: writer(Bun.stderr) },
    columns: () => (isatty(1) ? process.stdout.columns : undefined),
    onStop: (handler) => {
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, handler);
    },
  };
  // Not process.exit(), which cuts piped output short.
  process.exitCode = await runCli(args, system);
}
