import { expect, test } from "bun:test";
import { raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("masking-official", { allTemplates: true }, (lab) => {
  const me = user(lab);
  const maskedShare = async (methods, field, params) => {
    const query = { output: [field], templated: true, limit: 100_000, ...params };
    const replies = await Promise.all(methods.map((method) => me.data(raw(method, query))));
    const texts = replies.flatMap(({ result }) => result.map((row) => row[field]));
    const masked = texts.filter((text) => text.includes("***"));
    if (process.env.SHOW_FIGURES) console.log(`${field}: ${masked.length} of ${texts.length}`);
    expect(texts.length).toBeGreaterThan(2000);
    return masked.length / texts.length;
  };

  test("nearly all of the official templates' keys are readable", async () => {
    expect(await maskedShare(["item.get"], "key_")).toBeLessThan(0.01);
    expect(await maskedShare(["itemprototype.get", "discoveryrule.get"], "key_")).toBeLessThan(
      0.01,
    );
  });

  test("so are their expressions", async () => {
    const methods = ["trigger.get", "triggerprototype.get"];
    expect(await maskedShare(methods, "expression", { expandExpression: true })).toBeLessThan(0.01);
  });

  test("their credentials stay hidden, even when they are numbers", async () => {
    const credential = "(PASSWORD|PASS|TOKEN|SECRET|KEY|COMMUNITY|PIN)}$";
    await lab.sql(
      `update hostmacro set value = '73918462' where type = 1 or macro ~ '${credential}'`,
    );
    const { result } = await me.data(raw("usermacro.get", { limit: 100_000 }));
    const hidden = result.filter(({ macro }) => macro.match(credential));
    expect(hidden.length).toBeGreaterThan(30);
    expect(JSON.stringify(result)).not.toContain("73918462");
  });
});
