import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const ZONE = "Pacific/Auckland";
const [DAILY, WEEKLY, MONTHLY] = [0, 1, 2];

eachLab("sla", {}, (lab) => {
  // Far from the SLA's zone, so that their months differ by most of a day.
  const { cli, data } = product(lab, { TZ: "America/Los_Angeles" });
  const today = Temporal.Now.zonedDateTimeISO(ZONE).startOfDay();
  const thisMonth = today.with({ day: 1 });
  const lastMonth = thisMonth.subtract({ months: 1 });
  const seconds = (time) => time.epochMilliseconds / 1000;
  const ids = {};

  const createSla = (name, period, fields = {}) =>
    lab.create("sla", {
      name,
      period,
      slo: 99.9,
      status: 1,
      effective_date: seconds(lastMonth.subtract({ years: 1 })),
      timezone: ZONE,
      service_tags: [{ tag: "sla", operator: 0, value: "gold" }],
      ...fields,
    });

  beforeAll(async () => {
    const service = (name, fields) =>
      lab.create("service", { name, algorithm: 2, sortorder: 0, ...fields });
    const tags = [{ tag: "sla", value: "gold" }];
    const problemTags = (values) =>
      Object.entries(values).map(([tag, value]) => ({ tag, operator: 0, value }));
    ids.shop = await service("Shop", { tags });
    ids.orders = await service("Orders", {
      parents: [{ serviceid: ids.shop }],
      problem_tags: problemTags({ team: "orders", scope: "availability" }),
    });
    ids.mail = await service("Mail", { tags, problem_tags: problemTags({ team: "mail" }) });
    ids.hollow = await service("Hollow", { tags });
    await lab.sql(`update services set created_at = ${seconds(lastMonth) - 86_400}`);
    const down = seconds(lastMonth.add({ days: 9, hours: 10 }));
    await lab.sql(
      `insert into service_alarms (servicealarmid, serviceid, clock, value) values
        (900001, ${ids.shop}, ${down}, 4), (900002, ${ids.shop}, ${down + 7200}, -1)`,
    );
    ids.late = await service("Late", { tags, problem_tags: problemTags({ team: "late" }) });
    ids.monthly = await createSla("Monthly", MONTHLY, {
      excluded_downtimes: [{ name: "Agreed", period_from: down, period_to: down + 1800 }],
    });
    await createSla("Weekly", WEEKLY);
    await createSla("Daily", DAILY);
    await createSla("Retired", MONTHLY, { status: 0 });
    const triggers = [{ name: "Orders are down", key: "down", tags: { scope: "availability" } }];
    ids.db = await lab.createHost({ host: "db", tags: { team: "orders" }, triggers });
    await lab.createHost({
      host: "other",
      tags: { team: "orders" },
      triggers: [{ name: "Slow", key: "slow" }],
    });
  });

  test("last month is the SLA's own month, with Zabbix's figures and the misses first", async () => {
    const { rows, summary } = await data("report sla --search monthly --period last-month");
    const zabbix = await lab.rpc("sla.getsli", {
      slaid: ids.monthly,
      serviceids: [ids.shop],
      period_from: seconds(lastMonth),
      periods: 1,
    });
    const [[cell]] = zabbix.sli;
    expect(rows[0]).toMatchObject({
      sla: "Monthly",
      service: "Shop",
      objective_percent: 99.9,
      met: false,
      downtime_seconds: 5400,
      uptime_seconds: cell.uptime,
      error_budget_seconds: cell.error_budget,
    });
    expect(rows[0].result_percent).toBeCloseTo(cell.sli, 3);
    expect(Date.parse(rows[0].from) / 1000).toBe(seconds(lastMonth));
    expect(Date.parse(rows[0].to) / 1000).toBe(seconds(thisMonth));
    expect(summary).toEqual({ met: 2, missed: 1, not_measured: 1 });
    const of = (name) => rows.find(({ service }) => service === name);
    expect(of("Late")).toMatchObject({ result_percent: null, met: null, downtime_seconds: null });
    expect(of("Hollow")).toMatchObject({ result_percent: 100, cannot_fail: true });
    expect(of("Mail").cannot_fail).toBeUndefined();
  });

  test("without a window each SLA gives its current period, and a disabled one is named", async () => {
    const { data: report, warnings } = await cli("report sla --search shop");
    expect(report.rows.map(({ sla }) => sla)).toEqual(["Daily", "Monthly", "Weekly"]);
    expect(report.rows.every(({ in_progress }) => in_progress)).toBe(true);
    expect(warnings).toEqual([]);
    expect((await cli("report sla")).warnings.join()).toContain("Retired");
  });

  test("a calendar period takes each of the SLA's periods in it, and no neighbour", async () => {
    const total = async (args) => (await cli(`report sla ${args} --host db`)).meta.total;
    expect(await total("--search daily --period last-month")).toBe(lastMonth.daysInMonth);
    expect(await total("--search daily --period yesterday")).toBe(1);
    expect(await total("--search weekly --period last-week")).toBe(1);
    const long = await cli("report sla --search daily --last 120d");
    expect(long.meta.partial).toBe(true);
  });

  test("a host's services are those that one of its problems can reach, and their parents", async () => {
    const names = async (args) => (await data(`services list ${args}`)).map(({ name }) => name);
    expect(await names("--host db")).toEqual(["Orders", "Shop"]);
    expect(await names("--host other")).toEqual([]);

    await lab.send([{ host: "db", key: "down", value: 1 }]);
    const eventid = await lab.problemOf(ids.db.triggers["Orders are down"]);
    const failing = () => lab.rpc("service.get", { serviceids: ids.shop, filter: { status: 2 } });
    await lab.until(failing, "the service to fail");
    expect(await data("services list --problems")).toMatchObject([
      { name: "Orders", status: "warning", parents: ["Shop"], problems: [{ eventid }] },
      { name: "Shop", status: "warning", children: 1, problems: [{ eventid }] },
    ]);
  });
});
