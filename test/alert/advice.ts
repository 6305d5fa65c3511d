// Does to each silent set-up what its fix says and nothing more, then fires it again.
import { beforeAll, describe, expect, test } from "bun:test";
import { one } from "../support/changes.ts";
import { KEYS } from "./build-setups.ts";
import { condition, escalatorRests, message, READ } from "./stage.ts";

const ALWAYS = "1-7,00:00-24:00";
/** Their fixes repair a transport, wait, or change what an operation's steps mean. */
const NOT_FOLLOWED = /transport|step 2|dependency|correlation|repeats|no action for this host/;

/** For each sentence that a fix can hold, what a person would do in Zabbix. */
function instructions(lab) {
  const idOf = async (object, key, name) => (await one(lab, object, { filter: { name } }))[key];
  const setAction = ({ actionid }, fields) => lab.rpc("action.update", { actionid, ...fields });
  const setGroup = ({ usrgrpid }, fields) => lab.rpc("usergroup.update", { usrgrpid, ...fields });
  const setType = async (name, fields) =>
    lab.rpc("mediatype.update", {
      mediatypeid: await idOf("mediatype", "mediatypeid", name),
      ...fields,
    });
  async function editMedia({ userid }, edit) {
    const selectMedias = ["mediatypeid", "sendto", "active", "severity", "period"];
    const { medias } = await one(lab, "user", { userids: userid, selectMedias });
    await lab.rpc("user.update", { userid, medias: edit(medias) });
  }
  const setMedia = (fields) => (setup) =>
    editMedia(setup, (medias) => medias.map((medium) => ({ ...medium, ...fields })));
  async function addMedium(setup, type) {
    const mediatypeid = await idOf("mediatype", "mediatypeid", type);
    await editMedia(setup, (medias) => [...medias, { mediatypeid, sendto: "new" }]);
  }
  async function grant(setup, hostGroup) {
    const id = await lab.groupId(hostGroup);
    const held = await lab.sql(
      `select id, permission from rights where groupid = ${setup.usrgrpid}`,
    );
    const rights = [...new Map([...held, [id, READ]])].map(([id, permission]) => ({
      id,
      permission,
    }));
    await setGroup(setup, { [lab.atLeast("6.2") ? "hostgroup_rights" : "rights"]: rights });
  }
  async function setOperation(setup, edit) {
    const to = { opmessage_grp: [{ usrgrpid: setup.usrgrpid }] };
    await setAction(setup, { operations: [message(to, edit)] });
  }
  const problemTemplate = { eventsource: 0, recovery: 0, subject: "Subject", message: "Text" };
  return [
    [/Enable action/g, (setup) => setAction(setup, { status: 0 })],
    [
      /Change (?:that condition|those conditions)/g,
      (setup) =>
        setAction(setup, { filter: { evaltype: 0, conditions: [condition(0, 0, setup.groupid)] } }),
    ],
    [/Add a 'Send message' operation/g, (setup) => setOperation(setup, {})],
    [
      /move the operation to/g,
      (setup) => setOperation(setup, { mediatypeid: setup.mediaTypes[setup.only] }),
    ],
    [
      /untick 'Pause operations for suppressed/g,
      (setup) => setAction(setup, { pause_suppressed: 0 }),
    ],
    [/Enable user group/g, (setup) => setGroup(setup, { users_status: 0 })],
    [/Read (?:on|for) host group '([^']+)'/g, grant],
    [
      /tag filter for all tags of host group '([^']+)'/g,
      async (setup, name) =>
        setGroup(setup, { tag_filters: [{ groupid: await lab.groupId(name) }] }),
    ],
    [/Add (?:media of type )?'([^']+)'[^.]* for them/g, addMedium],
    [/Enable it under Users/g, setMedia({ active: 0 })],
    [/Tick High/g, setMedia({ severity: 48 })],
    [/(?:Widen|Correct) 'When active'/g, setMedia({ period: ALWAYS })],
    [/Enable media type '([^']+)'/g, (_, name) => setType(name, { status: 0 })],
    [
      /Add a Problem template to media type '([^']+)'/g,
      (_, name) => setType(name, { message_templates: [problemTemplate] }),
    ],
  ];
}

const silentTitles = (lab, setups) =>
  setups
    .filter(([title, { expect: wanted }]) => {
      const [verdict] = typeof wanted === "function" ? wanted(lab) : wanted;
      return !verdict.includes("delivered") && !NOT_FOLLOWED.test(title);
    })
    .map(([title]) => title);

/** Asks while the set-ups are as they were fired, before other tests add actions. */
export async function collectFixes(lab, stage, setups) {
  for (const setup of silentTitles(lab, setups).map(stage.named)) {
    const { data } = await stage.mcp.call("zabbix_alert_why", { event: setup.eventid });
    setup.fix = data.reasons[0].fix;
  }
}

export function describeAdvice(lab, stage, setups) {
  const titles = silentTitles(lab, setups);

  describe("after following the first fix to the letter", () => {
    beforeAll(async () => {
      const cases = titles.map(stage.named);
      for (const setup of cases) {
        for (const [sentence, follow] of instructions(lab))
          for (const [, name] of setup.fix.matchAll(sentence)) await follow(setup, name);
      }
      await lab.reloadConfig();
      const values = (value) =>
        cases.map(({ host, origin = "own" }) => ({ host, key: KEYS[origin], value }));
      await lab.send([...values(0), ...values(1)]);
      for (const setup of cases) {
        const newer = `select eventid from problem where objectid = ${setup.triggerid}
          and source = 0 and eventid > ${setup.eventid}`;
        [[setup.refired]] = await lab.until(() => lab.sql(newer), `${setup.title} to fire again`);
      }
      await escalatorRests(
        lab,
        cases.map(({ triggerid }) => triggerid),
      );
      const unsent = "select 1 from alerts where status in (0, 3) and error = ''";
      await lab.until(async () => (await lab.sql(unsent)).length === 0, "the alerter");
    }, 300_000);

    test.each(titles)("the alert arrives: %s", async (title) => {
      const { refired, userid, fix } = stage.named(title);
      const sent = `select 1 from alerts where eventid = ${refired} and userid = ${userid} and status = 1`;
      expect(await lab.sql(sent), fix).not.toBeEmpty();
    });
  });
}
