// The real server is the judge. One lab serves all of this, so the sections run in order.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { collectFixes, describeAdvice } from "./advice.ts";
import { buildSetups, fireSetups } from "./build-setups.ts";
import { buildRandom } from "./random.ts";
import { SETUPS } from "./setups.ts";
import {
  escalatorRests,
  predictEvents,
  predictTriggers,
  recordedRows,
  SECRETS,
  STEP_SECONDS,
} from "./stage.ts";
import { describeUse } from "./use.ts";

const SEED = Number(process.env.ALERT_SEED ?? 5);
const SLOW = 300_000;
const field = (rows, name) => rows.map((row) => row[name]);

/** The product with a profile that states the server's zone. */
function inUtc(lab) {
  const zabbix = product(lab);
  mkdirSync(zabbix.configDir, { mode: 0o700 });
  const config = `active_profile = "lab"\n[profiles.lab]\nurl = "${lab.url}"\ntimezone = "UTC"\n`;
  writeFileSync(join(zabbix.configDir, "config.toml"), config, { mode: 0o600 });
  return zabbix;
}

eachLab("alerts", {}, (lab) => {
  const setups = Object.entries(SETUPS).filter(([, { since = "6.0" }]) => lab.atLeast(since));
  const stage = { named: (title) => stage.cases.find((one) => one.title === title) };

  async function settle(cases, horizon) {
    // An escalation that waits for a dependency stays due.
    await escalatorRests(
      lab,
      field(
        cases.filter(({ hasParent }) => !hasParent),
        "triggerid",
      ),
      horizon,
    );
    await lab.until(
      async () =>
        (await lab.sql("select 1 from alerts where status in (0, 3) and error = ''")).length === 0,
      "the alerter",
    );
  }

  function testAnswers(isSlow) {
    test.each(setups.filter(([, setup]) => Boolean(setup.isSlow) === isSlow))(
      "%s",
      async (title, { expect: wanted, says }) => {
        const [verdict, ...codes] = typeof wanted === "function" ? wanted(lab) : wanted;
        const answer = await stage.mcp.call("zabbix_alert_why", {
          event: stage.named(title).eventid,
        });
        const { reasons } = answer.data;
        expect([
          answer.data.verdict,
          ...field(reasons.slice(0, codes.length || 1), "code"),
        ]).toEqual([verdict, ...codes]);
        if (says) expect(reasons[0].message).toMatch(says);
        expect(JSON.stringify(reasons)).not.toMatch(/undefined|NaN|Infinity/);
        for (const secret of Object.values(SECRETS))
          expect(JSON.stringify(answer)).not.toContain(secret);
      },
    );
  }

  beforeAll(async () => {
    Object.assign(stage, await buildSetups(lab, setups), { zabbix: inUtc(lab) });
    stage.mcp = await stage.zabbix.mcp();
    stage.foreseen = await predictTriggers(lab, field(stage.cases, "triggerid"));
    await fireSetups(lab, stage.cases);
    await settle(stage.cases.filter(({ isSlow }) => !isSlow));
    await collectFixes(lab, stage, setups);
  }, SLOW);
  afterAll(() => stage.mcp?.[Symbol.asyncDispose]());

  describe("the cause", () => testAnswers(false));
  describeUse(lab, stage);

  describe("the cause, once step 2 is due", () => {
    beforeAll(
      () =>
        settle(
          stage.cases.filter(({ isSlow }) => isSlow),
          STEP_SECONDS,
        ),
      SLOW,
    );
    testAnswers(true);
  });

  describe("the model, blind to the recorded alerts", () => {
    test(
      "predicts the alerts of every set-up",
      async () => {
        const eventids = field(stage.cases, "eventid");
        const { rows, undecided } = await predictEvents(lab, eventids);
        expect(rows).toEqual(await recordedRows(lab, eventids));
        // Zabbix does not say whether the one disabled trigger was disabled before its step or after.
        expect(undecided).toBe(1);
        console.log(
          `${lab.version}: ${eventids.length} set-ups, ${rows.length} alerts predicted and created`,
        );
      },
      SLOW,
    );

    test("foresaw their first step before they fired", async () => {
      // Coverage leaves correlation rules out.
      const cases = stage.cases.filter(({ tags }) => !tags?.correlate);
      const first = (await recordedRows(lab, field(cases, "eventid"))).filter((row) =>
        row.endsWith("step 1"),
      );
      const correlated = `${stage.named("closed by correlation").triggerid} `;
      expect(stage.foreseen.rows.filter((row) => !row.startsWith(correlated))).toEqual(first);
      expect(stage.foreseen.undecided).toBe(0);
    });

    test(
      `predicts a random estate (seed ${SEED}), before and after it fires`,
      async () => {
        const { triggerids, values, combinations } = await buildRandom(lab, SEED, stage);
        const foreseen = await predictTriggers(lab, triggerids);
        const { summary } = await stage.zabbix.data("alert coverage --host rnd-*");
        await lab.send(values.map(({ host, key }) => ({ host, key, value: 1 })));
        const eventids = [];
        for (const triggerid of triggerids) eventids.push(await lab.problemOf(triggerid));
        await escalatorRests(lab, triggerids);

        const created = await recordedRows(lab, eventids);
        expect(await predictEvents(lab, eventids)).toEqual({ rows: created, undecided: 0 });
        expect(foreseen).toEqual({ rows: created, undecided: 0 });
        const covered = new Set(
          created.filter((row) => row.includes(" message ")).map((row) => row.split(" ")[0]),
        ).size;
        expect(summary).toEqual({ covered, uncovered: triggerids.length - covered, unknown: 0 });
        expect(combinations).toBeGreaterThan(2000);
        expect(created.length).toBeGreaterThan(200);
        console.log(
          `${lab.version}: ${combinations} random combinations, ${created.length} alerts predicted and created`,
        );
      },
      SLOW,
    );
  });

  describeAdvice(lab, stage, setups);
});
