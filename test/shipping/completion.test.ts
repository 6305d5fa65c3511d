import { beforeAll, describe, expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { run, until } from "../../lab/system.ts";
import { BINARY, product } from "../support/product.ts";
import { lacks } from "./support.ts";

const NAME = "zabbix-ai-cli-mcp";
const user = product();
const env = user.env({ PATH: `${dirname(BINARY)}:${process.env.PATH}`, TERM: "xterm" });

beforeAll(() =>
  Bun.write(
    join(user.configDir, "config.toml"),
    '[profiles.prod]\nurl = "https://zabbix.example.com"\n',
  ),
);

/** What is typed after the program's name, and what Tab adds. */
const CASES = [
  ["unr", "eachable"],
  ["host inv", "estigate"],
  ["--profile prod problems l", "ist"],
  ["problems list --unack", "nowledged"],
  ["problems list --output t", "able"],
  ["problems list --output=t", "able"],
  ["host list --profile p", "rod"],
  ["profile use ", "prod"],
  ["skills install cl", "aude"],
];

/** Types each case and Tab at a real prompt, then makes the line a command that prints it. */
async function expectCompletions(shell, setUp) {
  let screen = "";
  const data = (_pty, bytes) => (screen += Buffer.from(bytes));
  const child = Bun.spawn(shell, { env, cwd: user.home, terminal: { cols: 300, rows: 50, data } });
  const answer = async (keys, number) => {
    child.terminal.write(keys);
    // Keys typed before the next prompt would miss the line editor.
    const printed = () => screen.match(new RegExp(`\\[${number}\\]<(.*?)>.*ready>`, "s"));
    return (await until(printed, `${shell[0]} to answer`, 60_000))[1];
  };
  try {
    await answer(`${setUp}; PS1='ready>'; show() { n=$1; shift; echo "[$n]<$*>"; }; show 0\n`, 0);
    for (const [index, [typed, added]] of CASES.entries())
      expect(await answer(`${NAME} ${typed}\t\x01show ${index + 1} \n`, index + 1)).toBe(
        `${NAME} ${typed}${added}`,
      );
  } finally {
    child.kill("SIGKILL");
    child.terminal.close();
  }
}

describe.concurrent("Tab completes commands, flags, choices and profiles", () => {
  test.skipIf(lacks("bash"))("in bash", () =>
    expectCompletions(["bash", "--norc"], `eval "$(${NAME} completion bash)"`),
  );

  describe.skipIf(lacks("zsh"))("in zsh", () => {
    const START = "bindkey -e; autoload -U compinit; compinit -uD";
    test("when sourced", () =>
      expectCompletions(["zsh", "-f"], `${START}; source <(${NAME} completion zsh)`));
    test("from fpath", () =>
      expectCompletions(
        ["zsh", "-f"],
        `mkdir f; ${NAME} completion zsh > f/_${NAME}; fpath+=($PWD/f); ${START}`,
      ));
  });

  test.skipIf(lacks("fish"))("in fish", async () => {
    const script = `${NAME} completion fish | source; for line in $argv; complete -C $line; end`;
    const output = await run(
      ["fish", "--no-config", "-c", script, ...CASES.map(([typed]) => `${NAME} ${typed}`)],
      {
        env,
      },
    );
    expect(output.match(/^\S+/gm)).toEqual(CASES.map((parts) => parts.join("").split(" ").at(-1)));
  });
});

test("an unknown shell is refused with the known ones", async () => {
  const { code, stdout, stderr } = await user.cli("completion tcsh");
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining("bash, zsh, fish")]);
});
