import { expect, test } from "bun:test";
import { quoteFor, usualShell } from "../../src/core/quoting.ts";

const NAMES = ["x'; echo 2; '", "$(id)'`id`", "ends in \\", "a\\'b $x", "it’s; echo 2", "a,b !!"];

test.each(["sh", "bash", "zsh", "fish"].filter((shell) => Bun.which(shell)))(
  "%s reads each quoted name as one word of text",
  async (shell) => {
    const words = NAMES.map((name) => quoteFor("posix", name)).join(" ");
    const printed = await Bun.$`${shell} -c ${`printf '%s\\n' ${words}`}`.text();
    expect(printed.trimEnd().split("\n")).toEqual(NAMES);
  },
);

test.each([
  ["x'; echo 2; '", `"x'; echo 2; '"`],
  ["$x'; echo 2", "'$x''; echo 2'"],
  ["$x’; echo 2", "'$x’’; echo 2'"],
  ["a,b", '"a,b"'],
  ["@args", '"@args"'],
])("PowerShell gets %s as %s", (name, quoted) => expect(quoteFor("powershell", name)).toBe(quoted));

test("Windows means PowerShell, except in Git Bash", () => {
  expect(usualShell("win32", {})).toBe("powershell");
  expect(usualShell("win32", { MSYSTEM: "MINGW64" })).toBe("posix");
  expect(usualShell("linux", {})).toBe("posix");
});
