import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb";
import manifest from "../manifest.json";
import { ENV_PREFIX, PRODUCT } from "../src/core/product.ts";
import { type Platform, ROOT } from "./compile.ts";

/** Read in place of the user's own config.toml. */
const BUNDLE_CONFIG = `# The bundle has no profiles. Writes stay off unless its toggle turns them on.
allow_write = false
`;

export const suffixOf = (platform: Platform): string =>
  platform.startsWith("windows") ? ".exe" : "";

/** This project's licence, then that of each package among the compiled files. */
export function licences(inputs: string[]): string {
  const folders = new Set(
    inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const packages = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    );
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  const runtime = `Bun ${Bun.version} (MIT), which links JavaScriptCore (LGPL-2) and others: https://bun.com/docs/project/license\n`;
  return [readFileSync(join(ROOT, "LICENSE"), "utf8"), runtime, ...packages].join(
    `\n${"-".repeat(78)}\n`,
  );
}

/**
 * manifest.json starts the binary through a shell that restores its execute bit. Windows needs
 * neither.
 */
export function manifestFor(platform: Platform): object {
  const os = platform.replace(/-.*/, "").replace("windows", "win32");
  const entry = manifest.server.entry_point + suffixOf(platform);
  const command = `\${__dirname}/${entry}`;
  const launch = os === "win32" && { command, args: ["mcp"] };
  // Whoever installs a bundle has no command on their PATH to approve a plan with.
  const env = { ...manifest.server.mcp_config.env, [`${ENV_PREFIX}COMMAND`]: command };
  return {
    ...manifest,
    server: {
      ...manifest.server,
      entry_point: entry,
      mcp_config: { ...manifest.server.mcp_config, ...launch, env },
    },
    compatibility: { platforms: [os] },
  };
}

/** Writes `stem`.mcpb and `stem`.tar.gz, and returns their paths. */
export async function pack(
  binary: string,
  platform: Platform,
  stem: string,
  licenceText: string,
): Promise<string[]> {
  const [bundle, archive] = [`${stem}.mcpb`, `${stem}.tar.gz`];
  const stage = mkdtempSync(join(tmpdir(), `${basename(stem)}-`));
  const server = join(stage, "server");
  try {
    cpSync(binary, join(server, PRODUCT + suffixOf(platform)));
    writeFileSync(join(server, "LICENSES.txt"), licenceText);
    writeFileSync(join(stage, "config.toml"), BUNDLE_CONFIG);
    writeFileSync(join(stage, "manifest.json"), JSON.stringify(manifestFor(platform), null, 2));
    const archived = Bun.$`tar -czf ${archive} -C ${server} ${readdirSync(server)}`.quiet().then();
    if (!(await packExtension({ extensionPath: stage, outputPath: bundle, silent: true })))
      throw new Error(`mcpb could not pack ${bundle}.`);
    await archived;
    return [bundle, archive];
  } finally {
    rmSync(stage, { recursive: true });
  }
}
