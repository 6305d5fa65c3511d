import { join } from "node:path";

export const ROOT = join(import.meta.dir, "..");

export const PLATFORMS = [
  "linux-x64",
  "linux-arm64",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
  "windows-arm64",
] as const;

export type Platform = (typeof PLATFORMS)[number];

/** The SDK loads Ajv as its default validator, which src/mcp/sdk.ts replaces. */
const withoutAjv: Bun.BunPlugin = {
  name: "without Ajv",
  setup(build) {
    build.onLoad({ filter: /[\\/]validation[\\/]ajv-provider\.js$/ }, () => ({
      contents: "export const AjvJsonSchemaValidator = undefined;",
      loader: "js",
    }));
  },
};

const EXECUTABLE = {
  // The working directory may be someone else's checkout, and must not be able to run code or
  // redirect the token.
  autoloadDotenv: false,
  autoloadBunfig: false,
  disallowCodeGenerationFromStrings: "strict",
  execArgv: ["--use-system-ca"],
  // Drops Bun's own tools, nearly half of the file, and its largest APIs that nothing here calls.
  trim: { remove: ["bundler", "test", "sql", "redis", "s3", "webview"] },
  // Start-up code runs once, so compiling it costs more than it saves. Hot loops are still
  // compiled.
  jitPolicy: 8,
};

/**
 * Compiles the product, for this machine unless a platform is given. Returns the files that went
 * into it.
 */
export async function compile(
  outfile: string,
  { platform, bytecodeOrder }: { platform?: Platform; bytecodeOrder?: string[] } = {},
): Promise<string[]> {
  const target = platform && { target: `bun-${platform}` as const };
  const { metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src/main.ts")],
    compile: { ...EXECUTABLE, ...target, outfile, bytecodeOrder },
    format: "esm",
    splitting: true,
    // Each chunk costs time and memory to load, so as many as can be are merged.
    minChunkSize: 1_000_000,
    minify: true,
    bytecode: true,
    metafile: true,
    plugins: [withoutAjv],
  });
  return Object.keys(metafile?.inputs ?? {});
}
