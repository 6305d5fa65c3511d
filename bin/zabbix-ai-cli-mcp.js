#!/usr/bin/env node
// The command of an npm or git install: runs the sources on the Bun that was installed with them.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";

const own = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The `bun` package's install script moves the binary out of its platform's package. Scripts may have been off. */
function findBun() {
  const installed = createRequire(import.meta.url).resolve("bun/bin/bun.exe");
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;
  try {
    return createRequire(installed).resolve(
      `@oven/bun-${platform}/bin/bun${process.platform === "win32" ? ".exe" : ""}`,
    );
  } catch {
    return installed;
  }
}

// As in the compiled binary, the working directory's .env, bunfig.toml and tsconfig.json count for nothing.
const flags = [
  "--no-env-file",
  `--config=${own("bunfig.toml")}`,
  "--no-install",
  "--use-system-ca",
  "--disallow-code-generation-from-strings=strict",
];

const child = spawn(findBun(), [...flags, own("src/main.ts"), ...process.argv.slice(2)], {
  stdio: "inherit",
});
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
// A terminal's Ctrl-C reaches the child by itself, and a second one would cut its clean stop short.
process.on("SIGINT", () => isatty(2) || child.kill("SIGINT"));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
