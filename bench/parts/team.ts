// One server for 200 Zabbix users, each with a host group of their own and no sight of the others.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Lab } from "../../lab/index.ts";
import { httpClient, httpServer } from "../../test/mcp/support.ts";
import { product } from "../../test/support/product.ts";
import type { Part } from "../bench.ts";
import { median, milliseconds, printTable, residentMegabytes } from "../measure.ts";

const USERS = 200;
const CALLS_EACH = 50;
/** Within one user's rate limit. */
const TIMED_CALLS = 300;

interface Member {
  name: string;
  token: string;
  mayWrite: boolean;
  /** The last plan that they made. */
  planId?: string;
}

type Question = [tool: string, input: Record<string, unknown>, expectedError?: string];

async function createMembers(lab: Lab): Promise<Member[]> {
  const members: Member[] = [];
  for (let number = 0; number < USERS; number++) {
    const name = `member${String(number).padStart(3, "0")}`;
    const mayWrite = number % 2 === 0;
    await lab.createHost({ host: `${name}-host`, groups: [`${name}-group`] });
    const { token } = await lab.createUser({
      username: name,
      type: mayWrite ? "admin" : "user",
      rights: { [`${name}-group`]: mayWrite ? "write" : "read" },
    });
    members.push({ name, token, mayWrite });
  }
  return members;
}

function questionsOf({ name, mayWrite }: Member, neighbour: Member): Question[] {
  const silence = { hosts: [`${name}-host`], for: "1h" };
  return [
    ["zabbix_hosts", {}],
    // Everyone's host holds this text, so a name remembered for another would show.
    ["zabbix_host_status", { host: "-host" }],
    ["zabbix_problems", { group: "absent" }, "NOT_FOUND"],
    ["zabbix_list", { kind: "groups" }],
    [
      "zabbix_plan_create",
      { operation: "maintenance.create", params: silence },
      mayWrite ? undefined : "PERMISSION_DENIED",
    ],
    ["zabbix_plan_status", { plan_id: neighbour.planId ?? "pl_0" }, "PLAN_NOT_FOUND"],
    ["zabbix_list", { kind: "changes" }],
  ];
}

async function ask(client: Client, [name, input]: Question) {
  const { structuredContent } = await client.callTool({ name, arguments: input });
  return structuredContent as { data?: { plan_id?: string }; error?: { code: string } };
}

async function mixedCalls(lab: Lab, members: Member[]): Promise<void> {
  await using server = await httpServer(product({ url: lab.url }), ["--caller-tokens"]);
  const total = USERS * CALLS_EACH;
  const memory: number[] = [];
  const counts = { made: 0, unexpected: 0, leaked: 0 };
  const work = async (member: Member, index: number): Promise<void> => {
    await using client = await httpClient(server.url, member.token);
    for (let turn = 0; turn < CALLS_EACH; turn++) {
      const questions = questionsOf(member, members[(index + 2) % USERS] as Member);
      const question = questions[(index + turn) % questions.length] as Question;
      const answer = await ask(client, question).catch(() => undefined);
      member.planId = answer?.data?.plan_id ?? member.planId;
      if (!answer || answer.error?.code !== question[2]) counts.unexpected++;
      const named = JSON.stringify(answer ?? {}).match(/member\d{3}/g) ?? [];
      if (named.some((name) => name !== member.name)) counts.leaked++;
      if (++counts.made % (total / 5) === 0) memory.push(residentMegabytes(server.child.pid));
    }
  };
  const ms = await milliseconds(() => Promise.all(members.map(work)));
  printTable(
    `Team: ${USERS} users at once`,
    ["Calls", "Seconds", "Unexpected", "Naming another user's data", "MB after each fifth"],
    [[total, ms / 1000, counts.unexpected, counts.leaked, memory.map(Math.round).join(", ")]],
  );
}

/** The same user asks both servers in turn, so that only the way in differs. */
async function costOfACall(lab: Lab, { token }: Member): Promise<void> {
  await using shared = await httpServer(product({ url: lab.url, token }), ["--read-only"]);
  await using team = await httpServer(product({ url: lab.url }), ["--caller-tokens"]);
  await using asProfile = await httpClient(shared.url);
  await using asCaller = await httpClient(team.url, token);
  const times = new Map([asProfile, asCaller].map((client) => [client, [] as number[]]));
  for (let call = 0; call < TIMED_CALLS; call++) {
    for (const [client, own] of times) {
      own.push(await milliseconds(() => ask(client, ["zabbix_hosts", {}])));
    }
  }
  const [before = 0, after = 0] = [...times.values()].map(median);
  printTable(
    "Team: the cost of a call, with no added delay",
    ["Shared token, ms", "Caller's token, ms", "Ratio (goal 1.10)"],
    [[before.toFixed(1), after.toFixed(1), (after / before).toFixed(2)]],
  );
}

export const part: Part = {
  summary: "10,000 mixed calls from 200 users, each with their own token",
  async run(bench) {
    const lab = await bench.lab("small");
    const members = await createMembers(lab);
    await costOfACall(lab, members[0] as Member);
    await mixedCalls(lab, members);
  },
};
