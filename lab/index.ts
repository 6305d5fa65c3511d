import { dockerAnswers } from "./compose.ts";
import { isDebian12 } from "./debian/packages.ts";
import type { Driver, LabOptions, Seed } from "./driver.ts";
import { Lab } from "./lab.ts";
import {
  claimSite,
  DRIVERS,
  findRecord,
  type LabId,
  type LabRecord,
  saveRecord,
  tearDown,
  withLab,
} from "./records.ts";
import { seedDemo } from "./seeds/demo.ts";
import { seedFleet } from "./seeds/fleet.ts";
import { FLEET_IMAGE } from "./seeds/fleet-config.ts";
import { SIZES, seedLarge } from "./seeds/large.ts";
import { seedSmall } from "./seeds/small.ts";
import { until } from "./system.ts";

export { PROXY_NAME } from "./driver.ts";
export { stopAll, stopLab } from "./records.ts";
export { addCpuHistory, addItemHistory, greetFleet, refreshFleet } from "./seeds/fleet.ts";
export { FLEET } from "./seeds/fleet-config.ts";
export { LARGE, SIZES } from "./seeds/large.ts";
export { SMALL } from "./seeds/small.ts";
export type * from "./specs.ts";
export { TEMPLATES } from "./templates.ts";
export type { TrapperValue } from "./trapper.ts";
export { type Lab, type LabOptions, type Seed, until };

export const LAB_VERSIONS: string[] = process.env.ZABBIX_LAB_VERSIONS?.match(/[^\s,]+/g) ?? [
  "7.0",
  "6.0",
];

/** Starts the names of this checkout's labs, which keeps them apart from another checkout's. */
export const CHECKOUT: string = Bun.hash.crc32(import.meta.dir).toString(36);

/** The lab of the demo, and of `npm run lab` without a name. */
export const DEFAULT_LAB = `${CHECKOUT}-demo`;

export const NO_DRIVER =
  "A lab needs Debian 12 or a running Docker engine with Compose, and this machine has neither.";

/** A seed fills the lab and starts its server, at the point that suits it. */
const SEEDS: Record<Seed, (lab: Lab) => Promise<void>> = {
  small: seedSmall,
  demo: seedDemo,
  large: (lab) => seedLarge(lab, SIZES.large),
  huge: (lab) => seedLarge(lab, SIZES.huge),
  fleet: seedFleet,
};

export const SEED_NAMES = Object.keys(SEEDS) as Seed[];

/** The environment that points the product at a lab. */
export const productEnv = ({ url, token }: Lab): Record<string, string> => ({
  ZABBIX_AI_CLI_MCP_URL: url,
  ZABBIX_AI_CLI_MCP_TOKEN: token,
});

export const shellExports = (lab: Lab): string =>
  Object.entries(productEnv(lab))
    .map(([name, value]) => `export ${name}=${value}`)
    .join("\n");

/** How labs run on this machine; undefined where none can. */
export function chooseDriver(): keyof typeof DRIVERS | undefined {
  const wanted = process.env.ZABBIX_LAB_DRIVER;
  if (wanted === "debian" || wanted === "compose") return wanted;
  if (wanted === "none") return undefined;
  if (wanted) throw new Error(`ZABBIX_LAB_DRIVER is "${wanted}". Use debian, compose or none.`);
  if (isDebian12()) return "debian";
  return dockerAnswers() ? "compose" : undefined;
}

function requireDriver(): keyof typeof DRIVERS {
  const driver = chooseDriver();
  if (!driver) throw new Error(NO_DRIVER);
  return driver;
}

/** Does the slow, one-time part of starting labs. */
export async function prepareLabs(versions: string[] = LAB_VERSIONS): Promise<void> {
  const driver = DRIVERS[requireDriver()];
  await Promise.all(versions.map((version) => driver.prepare(version)));
}

/**
 * Aims the stock host at this lab's agent, and keeps the stock configuration from raising or
 * sending anything.
 */
function tameStockConfiguration(lab: Lab, driver: Driver): Promise<unknown> {
  const { dns, port } = driver.addressOf(lab.site, "agent");
  return lab.sql(`
    update interface set useip = ${dns ? 0 : 1}, dns = '${dns}', port = '${port}'
    where hostid in (select hostid from hosts where host = 'Zabbix server');
    update triggers set status = 1 where triggerid in (
      select triggerid from functions join items using (itemid) join hosts using (hostid)
      where host = 'Zabbix server');
    update media_type set status = 1;
    update media_type set smtp_server = '127.0.0.1', smtp_port = ${lab.closedPort}
    where type = 0;`);
}

async function boot(record: LabRecord): Promise<Lab> {
  const driver = DRIVERS[record.driver];
  await driver.start(record);
  const lab = new Lab(driver, record, "");
  await tameStockConfiguration(lab, driver);
  const login = (): Promise<string> =>
    lab.rpc("user.login", { username: "Admin", password: "zabbix" }, null);
  lab.token = await until(login, "the API");
  lab.token = await lab.createToken("1");
  await (record.seed ? SEEDS[record.seed](lab) : lab.restartServer());
  saveRecord({ ...record, token: lab.token });
  return lab;
}

/** The lab of that name, whichever of its processes are running. */
export function findLab(id: LabId): Lab | undefined {
  const record = findRecord(id);
  return record?.token ? new Lab(DRIVERS[record.driver], record, record.token) : undefined;
}

const optionsOf = ({ seed, allTemplates, pollers, keepsConnections }: LabOptions): LabOptions => ({
  seed,
  allTemplates: allTemplates ?? false,
  pollers: pollers ?? false,
  keepsConnections: keepsConnections ?? false,
});

/** Starts and seeds a lab, or returns the one like it that is already running under that name. */
export function startLab(wanted: LabId & LabOptions): Promise<Lab> {
  const { name, version } = wanted;
  const options = optionsOf(wanted);
  return withLab({ name, version }, async () => {
    const found = findRecord({ name, version });
    const isAlike = found && Bun.deepEquals(optionsOf(found), options);
    if (isAlike && found.token && (await DRIVERS[found.driver].isRunning(found))) {
      return new Lab(DRIVERS[found.driver], found, found.token);
    }
    if (found) await tearDown(found);
    const driver = requireDriver();
    await DRIVERS[driver].prepare(version);
    const image = options.seed === "fleet" ? FLEET_IMAGE : undefined;
    const record = await claimSite({ name, version, driver, image, ...options });
    try {
      return await boot(record);
    } catch (error) {
      await tearDown(record);
      throw error;
    }
  });
}
