import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../system.ts";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

export type Apt = (...args: string[]) => Promise<string>;

/**
 * An apt-get with its own lists and cache, which downloads into `folder/archives`. With `sources`,
 * it knows nothing of what this system has installed.
 */
export async function privateApt(folder: string, sources?: string): Promise<Apt> {
  const archives = join(folder, "archives");
  for (const part of ["lists", "archives"]) {
    mkdirSync(join(folder, part, "partial"), { recursive: true });
  }
  const settings = [
    `Dir::State::Lists=${folder}/lists`,
    `Dir::Cache=${folder}`,
    // Container images turn this cache off, and every command then parses the lists again.
    "Dir::Cache::pkgcache=pkgcache.bin",
    "Acquire::Languages=none",
    "Debug::NoLocking=1",
  ];
  if (sources) {
    writeFileSync(join(folder, "sources.list"), sources);
    settings.push(
      `Dir::Etc::SourceList=${folder}/sources.list`,
      "Dir::Etc::SourceParts=/dev/null",
      "Dir::State::status=/dev/null",
    );
  }
  const options = settings.flatMap((setting) => ["-o", setting]);
  const apt: Apt = (...args) => run(["apt-get", "-qq", ...options, ...args], { cwd: archives });
  await apt("update");
  return apt;
}

/** The address from which this system gets Debian's packages. */
export async function mirrorOf(apt: Apt): Promise<string> {
  const origin = ["Origin: Debian", "Codename: bookworm"];
  const [mirror] = (await apt("indextargets", "--format", "$(REPO_URI)", ...origin)).split("\n");
  if (!mirror) throw new Error("apt reached no Debian 12 mirror. Check `apt-get update`.");
  return mirror;
}

export const sourceList = (mirror: string, suites: string[]): string =>
  suites.map((suite) => `deb [signed-by=${KEYRING}] ${mirror} ${suite} main\n`).join("");

/** Unpacks every package in `folder/archives` into `folder/root`, and returns that. */
export async function unpackDownloads(folder: string): Promise<string> {
  const root = join(folder, "root");
  const packages = readdirSync(join(folder, "archives")).filter((name) => name.endsWith(".deb"));
  for (const name of packages) await run(["dpkg-deb", "-x", join(folder, "archives", name), root]);
  return root;
}
