import { join } from "node:path";
import { styleText } from "node:util";
import { DEFAULT_LAB, LAB_VERSIONS, productEnv, shellExports, startLab } from "./index.ts";
import { run } from "./system.ts";

const ROOT = join(import.meta.dir, "..");
const NAME = "zabbix-ai-cli-mcp";
const BINARY = join(ROOT, "dist", NAME);

/** Each question's command, given the id of the problem of which nobody was told. */
const tour = (missedEvent: string): [question: string, args: string[]][] => [
  ["What is broken?", ["triage"]],
  ["What is not being watched?", ["report", "health"]],
  ["Why was nobody paged about the replica?", ["alert", "why", missedEvent]],
  ["Why is this till silent?", ["host", "investigate", "pos-tallinn-1"]],
  ["Did web1's CPU spike in the last day?", ["metrics", "history", "web1", "CPU", "--last", "24h"]],
  ["api1 hit 98%. Why did nothing fire?", ["triggers", "why", "api1", "CPU"]],
  [
    "api2 keeps firing. What would have been quiet?",
    ["triggers", "backtest", "api2", "CPU", "--last", "1d", "--suggest"],
  ],
  ["Which disk fills first?", ["metrics", "top", "/data", "--by", "time-to-full"]],
];

const heading = (text: string): void => console.log(`\n${styleText("bold", text)}`);

async function main(): Promise<void> {
  const version = String(LAB_VERSIONS[0]);
  console.error(`Building ${NAME} and starting Zabbix ${version} with a small estate.`);
  await run([process.execPath, "build.ts"], { cwd: ROOT });
  const lab = await startLab({ name: DEFAULT_LAB, version, seed: "demo" });
  const env = productEnv(lab);
  const [missed] = await lab.rpc<{ eventid: string }[]>("problem.get", {
    search: { name: "Replication lag" },
  });

  for (const [question, args] of tour(String(missed?.eventid))) {
    heading(question);
    console.log(styleText("dim", `$ dist/${NAME} ${args.join(" ")}`));
    const stdio: ["ignore", "inherit", "inherit"] = ["ignore", "inherit", "inherit"];
    const child = Bun.spawn([BINARY, ...args, "--output", "table"], {
      env: { ...process.env, ...env },
      stdio,
    });
    if ((await child.exited) !== 0) process.exitCode = 1;
  }

  heading("Keep exploring");
  console.log(`${shellExports(lab)}\ndist/${NAME} --help`);
  console.log(`Zabbix's own web interface is at ${lab.url} (user Admin, password zabbix).`);
  heading("Attach an MCP client");
  console.log(
    JSON.stringify({ mcpServers: { zabbix: { command: BINARY, args: ["mcp"], env } } }, null, 2),
  );
  heading("Stop the lab and delete its data");
  console.log("npm run lab -- down");
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
