import { expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const pluck = (rows, key) => rows.map((row) => row[key]);
const hostsOf = (rows) => rows.flatMap((row) => row.hosts).sort();

/** The names in the rows of the web UI's Problems page, with suppressed problems shown. */
async function problemsInWebUi(lab) {
  const body = new URLSearchParams({ name: "Admin", password: "zabbix", enter: "Sign in" });
  const signIn = await fetch(`${lab.url}/index.php`, { method: "POST", body, redirect: "manual" });
  const cookie = signIn.headers.getSetCookie().at(-1).split(";")[0];
  const url = `${lab.url}/zabbix.php?action=problem.view.csv&show=3&show_suppressed=1&show_symptoms=1&filter_set=1`;
  return (await (await fetch(url, { headers: { cookie } })).text()).trim().split("\n").slice(1);
}

eachLab("problems-reads", { seed: "small" }, (lab) => {
  const { cli, data } = product(lab);
  const eventOf = async (search) =>
    (await data(["problems", "list", "--search", search]))[0].eventid;

  test("problems are worst first, and as many as the web UI lists", async () => {
    const { data: rows, meta, warnings } = await cli("problems list");
    expect(pluck(rows, "name").slice(0, 3)).toEqual([
      "Switch is down",
      "Nginx is down",
      "Replication lag is over 5 minutes",
    ]);
    expect(meta).toMatchObject({
      total: 10,
      returned: 10,
      truncated: false,
      next_cursor: "",
      partial: false,
    });
    expect(await problemsInWebUi(lab)).toHaveLength(10);
    expect(warnings.join()).toMatch(
      /2 problems depending on a firing trigger and 1 problem of disabled/,
    );
    expect(rows.find(({ hosts }) => hosts[0] === "staging1").suppressed_by).toEqual([
      "Staging rebuild",
    ]);
    expect(rows.at(-1)).toMatchObject({ name: "No backup for two days", severity: "information" });
  });

  test.each([
    ["--severity high", ["Orders replica", "switch-riga", "web2"]],
    ["--severity 5", ["switch-riga"]],
    ["--host web1", ["web1"]],
    ["--host web*", ["web1", "web10", "web2", "web2"]],
    ["--group Databases --unacknowledged", ["Orders replica"]],
    ["--group eu/frank", ["Orders replica", "web10"]],
    ["--group EU --search time", ["web1", "web10", "web2"]],
    ["--tag scope=capacity", ["Orders database", "staging1"]],
    ["--tag scope=capacity --exclude-suppressed", ["Orders database"]],
    ["--tag scope:capacity --tag service", ["Orders database"]],
    ["--since 30m --severity high", ["switch-riga", "web2"]],
  ])("problems list %s", async (flags, hosts) => {
    expect(hostsOf(await data(`problems list ${flags}`))).toEqual(hosts);
  });

  test("pages join up into the whole list", async () => {
    const seen = [];
    let cursor = "";
    do {
      const { data: rows, meta } = await cli([
        "problems",
        "list",
        "--limit",
        "4",
        "--cursor",
        cursor,
      ]);
      seen.push(...rows);
      cursor = meta.next_cursor;
      expect(meta.truncated_reason).toBe(cursor ? "row_limit" : undefined);
    } while (cursor);
    expect(seen).toEqual(await data("problems list"));
  });

  test("a problem shows its threshold, where that came from, and both values", async () => {
    const problem = await data(`problems get ${await eventOf("/data")}`);
    expect(problem).toMatchObject({
      status: "open",
      acknowledged: true,
      expression: "last(/db1/vfs.fs.size[/data,pused])>80",
      thresholds: [
        { macro: '{$DISK.PUSED.MAX:"/data"}', value: "80", origin: "template Linux by trapper" },
      ],
      values: [{ when_fired: { value: "80.04 %" }, now: { value: "82 %" } }],
      notes: [{ user: "Admin", operations: ["ack", "message"] }],
      fired_last_7d: 1,
    });
    expect(problem.url).toStartWith(`${lab.url}/tr_events.php?`);
    expect((await data(`problems get ${await eventOf("CPU")}`)).thresholds[0]).toMatchObject({
      value: "75",
      origin: "host",
    });
  });
});
