import { afterAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export const BINARY = join(import.meta.dir, "../../dist/zabbix-ai-cli-mcp");

const folders: string[] = [];
const removeFolders = () => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
};
process.once("exit", removeFolders);
try {
  afterAll(removeFolders);
} catch {
  // The benchmark uses this file outside the test runner.
}

export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), "zabbix-ai-test-")));
  return folders.at(-1);
}

/** `{ URL: x }` as the product's variables. */
export const variables = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`ZABBIX_AI_CLI_MCP_${name}`, value]),
  );

/**
 * The compiled binary as one user has it: empty config and state folders of its own, and nothing of this
 * process's environment. `target` is a lab, a proxy or `{ url, token }`, read when a command runs.
 */
export function product(target = {}, extraEnv = {}) {
  const home = scratch();
  const [configDir, stateDir] = [join(home, "config"), join(home, "state")];
  const env = (more = {}) => ({
    HOME: home,
    TZ: "UTC",
    ...variables({
      CONFIG_DIR: configDir,
      STATE_DIR: stateDir,
      URL: target.url ?? "",
      TOKEN: target.token ?? "",
    }),
    ...extraEnv,
    ...more,
  });

  /** Runs a command; a string is split at spaces. The envelope's members are spread into the result. */
  async function cli(command, { stdin, env: more, cwd = home } = {}) {
    const args = typeof command === "string" ? command.split(" ").filter(Boolean) : command;
    const input = stdin === undefined ? "ignore" : Buffer.from(stdin);
    const child = Bun.spawn([BINARY, ...args], {
      env: env(more),
      cwd,
      stdin: input,
      stdout: "pipe",
      stderr: "pipe",
    });
    const [stdout, stderr, code] = await Promise.all([
      child.stdout.text(),
      child.stderr.text(),
      child.exited,
    ]);
    return { code, stdout, stderr, ...(stdout.startsWith('{"ok"') && JSON.parse(stdout)) };
  }

  /** The data of a command that must succeed. */
  async function data(command, options) {
    const result = await cli(command, options);
    if (!result.ok) throw new Error(`${command} failed: ${result.stdout}${result.stderr}`);
    return result.data;
  }

  /** Runs a command at a pseudo-terminal, typing each `[prompt, keys]` answer when its prompt appears. */
  async function terminal(command, { columns = 100, answers = [], env: more } = {}) {
    const args = typeof command === "string" ? command.split(" ") : command;
    const pending = [...answers];
    const closed = Promise.withResolvers();
    const decoder = new TextDecoder();
    let screen = "";
    const child = Bun.spawn([BINARY, ...args], {
      env: env({ TERM: "xterm-256color", ...more }),
      terminal: {
        cols: columns,
        rows: 50,
        data(pty, bytes) {
          screen += decoder.decode(bytes, { stream: true });
          if (pending[0] && screen.includes(pending[0][0])) pty.write(pending.shift()[1]);
        },
        exit: closed.resolve,
      },
    });
    const code = await child.exited;
    await Promise.race([closed.promise, Bun.sleep(500)]);
    child.terminal.close();
    // A slow answer follows a spinner, which the terminal has erased by then.
    const lines = screen.split("\r\n").map((line) => line.split("\r\x1b[K").at(-1));
    return { code, screen, text: Bun.stripANSI(lines.join("\n")) };
  }

  /** The official SDK's client on `mcp` over stdio. Use with `await using`. */
  async function mcp(args = [], more = {}) {
    const client = new Client({ name: "test", version: "0" });
    const transport = new StdioClientTransport({
      command: BINARY,
      args: ["mcp", ...args],
      env: env(more),
      cwd: home,
    });
    await client.connect(transport);
    return {
      client,
      pid: transport.pid,
      /** The envelope of one tool call. */
      call: async (name, input = {}) =>
        (await client.callTool({ name, arguments: input })).structuredContent,
      [Symbol.asyncDispose]: () => client.close(),
    };
  }

  return { home, configDir, stateDir, env, cli, data, terminal, mcp };
}
