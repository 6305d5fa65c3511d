import { expect, test } from "bun:test";
import { spellExpression } from "../../src/domain/expressions.ts";
import { macrosIn, parseMacro } from "../../src/domain/macros.ts";
import { replay } from "../../src/ops/triggers/model/replay.ts";
import { attempt } from "../../src/ops/triggers/model/values.ts";
import { eachLab } from "../support/lab.ts";
import { historyOf, pastOf, ruleOf } from "./support/model.ts";

const KINDS = ["float", "text", "log", "unsigned", "text"];
const DISCOVERY_MACRO = /\{\{#[^}]*\}\.\w+\(.*?\)\}|\{#[A-Z0-9_.]+\}/g;
const START = 1_800_000_000;

/** A text is a number, or a document where the expression looks into one. */
function sampleOf(kind, expression) {
  const [, member] = /"\$\.(\w+)"/.exec(expression) ?? [];
  const textOf = (number) => (member ? JSON.stringify({ [member]: "true" }) : String(number));
  const minutes = [-1500, -60, -3, -2, -1, 0];
  const points = minutes.map((minute, index) => [
    START + minute * 60,
    kind === "text" || kind === "log" ? textOf(index + 1) : index + 1,
  ]);
  return historyOf(kind, points);
}

async function readTriggers(lab, object, templateids) {
  return lab.rpc(`${object}.get`, {
    output: ["description", "expression", "recovery_expression"],
    selectFunctions: "extend",
    selectItems: ["itemid", "key_", "value_type"],
    selectHosts: ["hostid", "host"],
    hostids: templateids,
  });
}

/** Nothing, if it evaluates. */
function faultOf({ functions, items, hosts: [template], ...trigger }, macros) {
  const discovered = (text) => text.replace(DISCOVERY_MACRO, "1");
  const pathOf = (id) => `/${template.host}/${items.find(({ itemid }) => itemid === id).key_}`;
  const [expression, recovery] = [trigger.expression, trigger.recovery_expression].map((stored) =>
    discovered(spellExpression(stored, functions, pathOf)),
  );
  const histories = items.map(({ key_, value_type }) => [
    discovered(key_),
    sampleOf(KINDS[value_type], expression),
  ]);
  const window = { from: START - 90, to: START };
  // Some templates use a macro that they leave empty or undefined, for the host to set.
  const fallbacks = macrosIn(expression + recovery).map((macro) => [
    `{$${parseMacro(macro).name}}`,
    "1",
  ]);
  const defined = { ...Object.fromEntries(fallbacks), ...macros };
  const past = pastOf(Object.fromEntries(histories), { macros: defined, window });
  return [expression, recovery].filter(Boolean).flatMap((text) => {
    const result = attempt(() => replay(ruleOf({ expression: text }), past));
    if (result.evaluations > result.unknowns) return [];
    return `${template.host}: ${text}: ${result.message ?? result.lastUnknown}`;
  });
}

eachLab("triggers-templates", { versions: ["7.0"], allTemplates: true }, (lab) => {
  test("every trigger and prototype of the official templates parses and evaluates", async () => {
    const templates = await lab.rpc("template.get", {
      output: ["templateid"],
      selectMacros: ["macro", "value"],
    });
    const macros = new Map(
      templates.map(({ templateid, macros: own }) => [
        templateid,
        Object.fromEntries(own.flatMap(({ macro, value }) => (value ? [[macro, value]] : []))),
      ]),
    );
    const triggers = [];
    for (const object of ["trigger", "triggerprototype"]) {
      triggers.push(...(await readTriggers(lab, object, [...macros.keys()])));
    }
    expect(triggers.length).toBeGreaterThan(6000);
    expect(
      triggers.flatMap((trigger) => faultOf(trigger, macros.get(trigger.hosts[0].hostid))),
    ).toEqual([]);
  }, 120_000);
});
