import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { fieldChanges } from "../../src/ops/timeline/model/audit.ts";

const SEEDED = { seed: 6, numRuns: 500 };

describe("audit details", () => {
  const changes = (details, name) =>
    fieldChanges(JSON.stringify(details), () => (name ? [name] : []));

  test("harmless fields show their values in words", () => {
    expect(
      changes({ "trigger.priority": ["update", 5, "2"], "trigger.status": ["update", "1", "0"] }),
    ).toEqual([
      { field: "priority", before: "warning", after: "disaster" },
      { field: "status", before: "enabled", after: "disabled" },
    ]);
  });

  test("an expression shows only its thresholds", () => {
    const expression = (limit, pin) =>
      `last(/h/db[u,"f()=${pin}",g()=${pin}])>${limit} and last(/h/k)="a)=${pin}"`;
    expect(
      changes({ "trigger.expression": ["update", expression("2G", 4711), expression(80, 4712)] }),
    ).toEqual([{ field: "threshold", before: ">80", after: ">2G" }]);
    expect(
      changes({ "trigger.expression": ["update", expression(80, 1), expression(80, 2)] }),
    ).toEqual([{ field: "expression" }]);
  });

  test("a macro shows only as a number under a harmless name", () => {
    const value = { "template.macros[7].value": ["update", "4711", "90"] };
    expect(changes(value, "{$MAX}")).toEqual([{ field: "{$MAX}", before: "90", after: "4711" }]);
    const renamed = { ...value, "template.macros[7].macro": ["update", "{$MAX}", "{$PIN}"] };
    const hidden = { ...value, "template.macros[7].type": ["update", "1", "0"] };
    for (const found of [
      changes(value, "{$DB.PASSWORD}"),
      changes(value),
      changes(renamed),
      changes(hidden, "{$MAX}"),
    ]) {
      expect(JSON.stringify(found)).not.toMatch(/4711|90/);
    }
  });

  test("a renamed macro is judged by each of its names", () => {
    const after = (name, oldName) =>
      changes({
        "template.macros[7].value": ["update", "4711", "90"],
        "template.macros[7].macro": ["update", name, oldName],
      })[0].after;
    expect(after("{$SESSIONS.MAX}", "{$SESSION.MAX}")).toBe("4711");
    expect(after('{$A.MAX:"x"}', '{$A.PIN:"x"}')).toBe("***");
    expect(after('{$A.PIN:"x"}', '{$A.MAX:"x"}')).toBe("***");
  });

  test("no other value, and no key below a field, ever shows", () => {
    const fields = [
      "headers",
      "key_",
      "params",
      "url",
      "description",
      "macros[1]",
      "tags[2]",
      "delay",
      "status",
    ];
    const paths = fc.tuple(
      fc.constantFrom("item", "host", "mediatype", "usermacro"),
      fc.constantFrom(...fields, "parameters[3]", "value", "constructor"),
      fc.constantFrom("", ".name", ".value", ".MARKER", "[MARKER].value"),
    );
    fc.assert(
      fc.property(paths, fc.string(), ([object, field, rest], text) => {
        const details = {
          [`${object}.${field}${rest}`]: ["update", `${text}MARKER`, `MARKER${text}`],
        };
        expect(JSON.stringify(changes(details, "{$MAX}"))).not.toContain("MARKER");
      }),
      SEEDED,
    );
  });

  test("details that are not JSON show nothing", () => {
    expect(fieldChanges("hosts.name: a => b", () => [])).toEqual([]);
  });
});
