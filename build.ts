// Builds dist/zabbix-ai-cli-mcp for this machine, with the flags of a release.
// --all, or --platform OS-ARCH, adds each platform's binary, bundle and archive, and their
// checksums.
//
// The `build` script in package.json is empty on purpose: npm cannot install globally from a git
// URL a package that has one. So `npm run build` gets here through `prebuild`, and `bun run build`
// by this file's name.
import { existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { dependencies } from "./package.json";
import { recordBytecodeOrder } from "./scripts/bytecode-order.ts";
import { compile, PLATFORMS, type Platform, ROOT } from "./scripts/compile.ts";
import { PRODUCT } from "./src/core/product.ts";

const DIST = join(ROOT, "dist");

async function release(platforms: readonly Platform[], bytecodeOrder: string[]): Promise<void> {
  const { licences, pack, suffixOf } = await import("./scripts/pack.ts");
  let checksums = "";
  for (const platform of platforms) {
    const stem = join(DIST, `${PRODUCT}-${platform}`);
    const binary = stem + suffixOf(platform);
    const licenceText = licences(await compile(binary, { platform, bytecodeOrder }));
    for (const path of [binary, ...(await pack(binary, platform, stem, licenceText))]) {
      const bytes = await Bun.file(path).bytes();
      checksums += `${Bun.SHA256.hash(bytes, "hex")}  ${basename(path)}\n`;
      console.log(`${(bytes.length / 1e6).toFixed(1).padStart(6)} MB  dist/${basename(path)}`);
    }
  }
  await Bun.write(join(DIST, "SHA256SUMS"), checksums);
}

// Another Bun would silently ignore the options that it does not know.
if (Bun.version !== dependencies.bun || !existsSync(join(ROOT, "node_modules"))) {
  const pinned = [process.execPath, join(ROOT, "scripts/with-bun.mjs"), ...process.argv.slice(1)];
  process.exit(await Bun.spawn(pinned, { stdio: ["inherit", "inherit", "inherit"] }).exited);
}

const { values } = parseArgs({
  options: { all: { type: "boolean" }, platform: { type: "string", multiple: true } },
});
const unknown = values.platform?.find((name) => !PLATFORMS.includes(name as Platform));
if (unknown !== undefined) {
  console.error(`There is no platform "${unknown}". The platforms are: ${PLATFORMS.join(", ")}.`);
  process.exit(2);
}

using profiles = mkdtempDisposableSync(join(tmpdir(), `${PRODUCT}-`));
const ownBinary = join(DIST, PRODUCT);
await compile(ownBinary);
const bytecodeOrder = await recordBytecodeOrder(ownBinary, profiles.path);
await compile(ownBinary, { bytecodeOrder });

const platforms = PLATFORMS.filter((platform) => values.all || values.platform?.includes(platform));
if (platforms.length > 0) await release(platforms, bytecodeOrder);
else
  console.log(
    `Built dist/${PRODUCT}. \`npm run build:all\` builds the downloads for every platform.`,
  );
