import { join } from "node:path";
import { styleText } from "node:util";
import { DEFAULT_LAB, LAB_VERSIONS, productEnv, shellExports, startLab } from "./index.ts";
import { run } from "./system.ts";

const ROOT = join(import.meta.dir, "..");
const NAME = "zabbix-ai-cli-mcp";
const BINARY = join(ROOT, "dist", NAME);

const TOUR: [question: string, args: string[]][] = [
  ["What is broken?", ["problems", "list"]],
  ["What is going on with the orders database?", ["host", "investigate", "db1"]],
  ["Did web1's CPU spike in the last day?", ["metrics", "history", "web1", "CPU", "--last", "24h"]],
];

const heading = (text: string): void => console.log(`\n${styleText("bold", text)}`);

async function main(): Promise<void> {
  const version = String(LAB_VERSIONS[0]);
  console.error(`Building ${NAME} and starting Zabbix ${version} with a small estate.`);
  await run([process.execPath, "build.ts"], { cwd: ROOT });
  const lab = await startLab({ name: DEFAULT_LAB, version, seed: "small" });
  const env = productEnv(lab);

  for (const [question, args] of TOUR) {
    heading(question);
    console.log(styleText("dim", `$ dist/${NAME} ${args.join(" ")}`));
    const stdio: ["ignore", "inherit", "inherit"] = ["ignore", "inherit", "inherit"];
    const child = Bun.spawn([BINARY, ...args, "--output", "table"], { env: { ...process.env, ...env }, stdio });
    if ((await child.exited) !== 0) process.exitCode = 1;
  }

  heading("Keep exploring");
  console.log(`${shellExports(lab)}\ndist/${NAME} --help`);
  console.log(`Zabbix's own web interface is at ${lab.url} (user Admin, password zabbix).`);
  heading("Attach an MCP client");
  console.log(JSON.stringify({ mcpServers: { zabbix: { command: BINARY, args: ["mcp"], env } } }, null, 2));
  heading("Stop the lab and delete its data");
  console.log("npm run lab -- down");
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
