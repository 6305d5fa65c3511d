import { expect, test } from "bun:test";
import { one, raw, touchedBy, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("mediatypes-switch", {}, (lab) => {
  const me = user(lab);

  test("disabling lists who depends on it, can be repeated, and is undone", async () => {
    const [id, other] = [await lab.createScriptMedia("Pager"), await lab.createScriptMedia("Chat")];
    const { userid } = await lab.createUser({
      username: "dba-oncall",
      medias: [{ mediatypeid: id, sendto: "dba" }],
    });
    for (const [name, mediatypeid] of Object.entries({
      "Page DBAs": id,
      "Any media": 0,
      "Chat only": other,
    })) {
      const operations = [
        {
          operationtype: 0,
          opmessage: { default_msg: 1, mediatypeid },
          opmessage_usr: [{ userid }],
        },
      ];
      await lab.create("action", { name, eventsource: 0, status: 1, esc_period: "1h", operations });
    }
    const plan = await touchedBy(lab, () => me.apply(`mediatypes disable --mediatypeid ${id}`));
    expect(plan).toMatchObject({
      changes: [{ field: "status", before: "enabled", after: "disabled" }],
      impact: { type: "script", users: ["dba-oncall"] },
      touched: ["mediatype.status"],
    });
    expect(plan.impact.actions).toContainValues(["Page DBAs (disabled)", "Any media (disabled)"]);
    expect(plan.impact.actions).not.toContain("Chat only (disabled)");
    expect(await me.data("mediatypes list pager")).toContainValues([
      { mediatypeid: id, name: "Pager", type: "script", enabled: false },
    ]);
    expect(
      (await me.apply(raw("mediatype.update", [{ mediatypeid: id, status: "1" }]))).impact,
    ).toEqual(plan.impact);
    await me.undo(plan);
    expect((await one(lab, "mediatype", { mediatypeids: id })).status).toBe("0");
  });

  test("a media type is switched by its whole name, in any case, and never by a part", async () => {
    const id = await lab.createScriptMedia("Night line");
    await lab.createScriptMedia("Night line (backup)");
    const plan = await me.apply(["mediatypes", "disable", "night LINE"]);
    expect(plan.targets).toEqual([{ kind: "media type", id, name: "Night line" }]);
    expect((await me.apply(`mediatypes enable ${id}`)).changes[0].after).toBe("enabled");
    const partial = await me.refused("mediatypes disable Night", "NOT_FOUND");
    expect(partial.suggestion).toContain("Night line, Night line (backup)");
    await me.refused(`mediatypes disable Email --mediatypeid ${id}`, "INVALID_ARGUMENTS");
  });
});
