import { beforeAll, describe, expect, test } from "bun:test";
import { seedEstate } from "../support/busy-estate.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";

eachLab("triage-triage", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  describe("triage", () => {
    const incidentsOf = async (group, who = zabbix) =>
      (await who.data(["triage", "--group", group])).incidents;

    test.each(["", "--severity high", "--group EU", "--group EU --severity average"])(
      "counts what problems list does: %p",
      async (filter) => {
        const [{ counts, incidents, more }, list] = await Promise.all([
          zabbix.data(`triage ${filter}`),
          zabbix.cli(`problems list ${filter}`),
        ]);
        expect(counts.total).toBe(list.meta.total);
        for (const [severity, { length }] of Map.groupBy(list.data, (row) => row.severity))
          expect(counts[severity]).toBe(length);
        const folded = incidents.reduce(
          (total, { problems }) => total + problems,
          more?.problems ?? 0,
        );
        expect(folded).toBe(counts.total + counts.hidden);
      },
    );

    test("a firing trigger leads with the dependents that it hides, whatever their severity", async () => {
      const { incidents } = await zabbix.data("triage --severity disaster");
      expect(incidents[0]).toMatchObject({
        kind: "dependency",
        title: "Switch is down",
        problems: 3,
        hidden: 2,
      });
      expect(incidents[0].url).toStartWith(`${lab.url}/tr_events.php?triggerid=`);
      const { name } = await zabbix.data(incidents[0].next.split(" ").slice(1));
      expect(name).toBe("Switch is down");
    });

    test("problems hidden from outside the group are not mistaken for calm", async () => {
      const groupid = await lab.groupId("Access points");
      await lab.rpc("hostgroup.massadd", {
        groups: [{ groupid }],
        hosts: [{ hostid: await lab.hostId("ap-riga-1") }],
      });
      const { counts, incidents } = await zabbix.data(["triage", "--group", "Access points"]);
      expect(counts).toMatchObject({ total: 0, hidden: 1 });
      expect(incidents[0].evidence).toContain("'Switch is down' on switch-riga");
    });

    test("one template's trigger is one incident, also through nested templates and discovery", async () => {
      expect(await incidentsOf("Web servers")).toContainEqual(
        expect.objectContaining({
          kind: "template",
          title: "System time is out of sync",
          problems: 3,
        }),
      );
      expect(await incidentsOf("Switches")).toMatchObject([
        { kind: "template", problems: 2, evidence: expect.stringContaining("'Ports'") },
      ]);
    });

    test("a cause takes its symptoms, and unlinked problems stay apart", async () => {
      const found = (await incidentsOf("Apps")).map(({ kind, title, problems }) => [
        kind,
        title,
        problems,
      ]);
      const apart = [
        ["single", "Queue is stuck", 1],
        ["single", "Orders are late", 1],
      ];
      expect(found).toEqual(lab.atLeast("6.4") ? [["cause", "Queue is stuck", 2]] : apart);
    });

    test("a dead proxy takes its hosts' problems", async () => {
      expect(await incidentsOf("Tills")).toMatchObject([
        { kind: "proxy", title: "Proxy proxy-tills is not reporting", problems: 2 },
      ]);
    });

    test("blind spots name the forgotten maintenance and not the short one", async () => {
      const { blind_spots } = await zabbix.data("triage");
      expect(blind_spots).toMatchObject([
        { kind: "dead_proxy", hosts: 2, message: expect.stringContaining("proxy-tallinn") },
        { kind: "dead_proxy", hosts: 1 },
        { kind: "unreachable", hosts: 1, message: expect.stringContaining("mail1") },
        {
          kind: "not_watched",
          triggers: 1,
          message: expect.stringContaining("{$MEMORY.AVAILABLE.MIN}"),
        },
        {
          kind: "maintenance",
          problems: 1,
          message: expect.stringMatching(/'Move to new rack' began 20d.*worst: high/),
        },
        {
          kind: "maintenance",
          hosts: 1,
          message: expect.stringContaining("stops data collection on 1 host"),
        },
        {
          kind: "failed_notifications",
          notifications: 1,
          next: expect.stringContaining(seeded.events.cause),
        },
      ]);
      expect((await zabbix.data("triage --group Uptime")).blind_spots).toEqual([]);
    });

    test("an incident says when nobody was told, if the token can know", async () => {
      const marks = async (user, group) =>
        (await user.data(["triage", "--group", group])).incidents.map(({ title, nobody_told }) => ({
          title,
          nobody_told,
        }));
      expect(await marks(zabbix, "Web servers")).toContainEqual({
        title: "Nginx is down",
        nobody_told: undefined,
      });
      // Its only message failed.
      expect(await marks(zabbix, "Apps")).toContainEqual({
        title: "Queue is stuck",
        nobody_told: true,
      });
      const viewer = product({ url: lab.url, token: seeded.tokens.user });
      expect(await marks(viewer, "Uptime")).toEqual([
        expect.objectContaining({ nobody_told: undefined }),
      ]);
    });

    test.each([1, 2])("who was told is the same after %i full pages of messages", async (pages) => {
      let seen = 0;
      const onReply = (reply, { method, params }) => {
        const isOfSent = method === "alert.get" && Array.isArray(params.filter?.status);
        if (isOfSent && ++seen <= pages)
          reply.result = Array(params.limit).fill({ eventid: "1", alerttype: "0" });
      };
      await using proxy = await startProxy(lab, { onReply });
      const marks = async (user) =>
        (await user.data("triage")).incidents.map(({ title, nobody_told }) => [title, nobody_told]);
      const usual = await marks(zabbix);
      expect(await marks(product({ url: proxy.url, token: lab.token }))).toEqual(usual);
      expect(new Set(usual.map(([, mark]) => mark))).toEqual(new Set([true, undefined]));
      expect(seen).toBeGreaterThan(pages);
    });

    test("what cannot be read is null, not calm", async () => {
      await using proxy = await startProxy(lab, {
        onCall: ({ method }) => (method === "alert.get" ? rpcError("No permissions") : undefined),
      });
      const { data, meta } = await product({ url: proxy.url, token: lab.token }).cli(
        "triage --group Uptime",
      );
      expect([data.blind_spots, meta.partial, data.counts.total]).toEqual([null, true, 1]);
    });

    test("the page fits a narrow terminal, except for commands", async () => {
      const { text, screen } = await zabbix.terminal("triage", { columns: 60 });
      expect(screen).toContain(`]8;;${lab.url}/tr_events.php`);
      expect(text).toMatch(/disaster +Switch is down\n/);
      expect(
        text.split(/[\r\n]/).filter((line) => line.length > 60 && !line.includes("→")),
      ).toEqual([]);
    });
  });
});
