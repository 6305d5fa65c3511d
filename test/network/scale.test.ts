import { expect, test } from "bun:test";
import { LARGE } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

eachLab("scale", { seed: "large", versions: ["7.0"] }, (lab) => {
  const { cli, data, mcp } = product(lab);

  test("an old disaster under 3,000 newer problems is first, and the total is exact", async () => {
    const { data: rows, meta } = await cli("problems list");
    expect(rows.find(({ name }) => name === LARGE.oldDisaster.name)).toMatchObject({
      hosts: [LARGE.oldDisaster.host],
    });
    expect(rows[0].severity).toBe("disaster");
    expect(meta.total).toBe(3000);
  });

  test("MCP pages through every problem once, under the size limit", async () => {
    await using server = await mcp();
    const seen = [];
    let cursor;
    do {
      const page = await server.call("zabbix_problems", { limit: 500, cursor });
      expect(JSON.stringify(page).length).toBeLessThan(40_000);
      expect(page.data.every(({ hosts }) => hosts.length === 1)).toBe(true);
      seen.push(...page.data.map(({ eventid }) => eventid));
      cursor = page.meta.next_cursor;
    } while (cursor);
    expect([seen.length, new Set(seen).size]).toEqual([3000, 3000]);
  });

  test("hosts, unreachable hosts and triggers are counted in full", async () => {
    expect((await cli(`host list ${LARGE.hostFragment} --limit 5`)).meta.total).toBe(100);
    expect((await cli("host list --group Sites")).meta.total).toBe(2000);
    expect(await data("unreachable")).toHaveLength(LARGE.unreachable);
    expect((await cli("triggers list --group Sites")).meta.total).toBe(8000);
  });

  test("a host with 50,000 items is judged whole, within the frontend's memory", async () => {
    const hostid = await lab.hostId("node-01999");
    await lab.sql(`
      -- Old values show that the host is not new, so that its items are overdue.
      insert into history (itemid, clock, value)
        select itemid, extract(epoch from now())::int - 172800, 0 from items
          where hostid = ${hostid} and value_type = 0;
      insert into history_uint (itemid, clock, value)
        select itemid, extract(epoch from now())::int - 172800, 0 from items
          where hostid = ${hostid} and value_type = 3;
      insert into items (itemid, hostid, type, key_, name, delay, history)
        select n, ${hostid}, 7, 'bulk.' || n, 'Bulk ' || n, '1m', '90d'
          from generate_series(5000001, 5050000) n;
      insert into item_rtdata (itemid) select generate_series(5000001, 5050000);
      analyze items, item_rtdata`);
    expect((await data("host status node-01999")).stale_items).toBe(50_000);
    expect((await cli("metrics latest node-01999")).meta).toMatchObject({
      total: 50_040,
      partial: false,
    });
  });

  test("triage agrees with the list, in a bounded answer that the worst incident leads", async () => {
    const { stdout, data: triage } = await cli("triage");
    expect(stdout.length).toBeLessThan(8000);
    expect(triage.counts).toMatchObject({ total: 3000 });
    expect(triage.incidents[0].severity).toBe("disaster");
  });
});
