import {
  ANOTHER_DAY,
  condition,
  createMediaTypes,
  createTemplates,
  discover,
  message,
  pairs,
  READ,
  restartInMaintenance,
  SECRETS,
  STEP_SECONDS,
  userGroup,
} from "./stage.ts";

export const KEYS = { own: "fault", inherited: "inherited", discovered: "volume[data]" };
const PARENT = "Upstream is down";

async function createHosts(lab, cases, { templates, otherGroupid }, each) {
  await each("hostgroup", "groupid", ({ name }) => ({ name }));
  await each(
    "hostgroup",
    "subgroupid",
    ({ name, subgroup }) => subgroup && { name: `${name}/below` },
  );
  await each("host", "hostid", (one) => ({
    host: one.host,
    groups: [one.subgroupid ?? one.groupid, ...(one.alsoInOtherGroup ? [otherGroupid] : [])].map(
      (groupid) => ({
        groupid,
      }),
    ),
    ...(one.origin && {
      templates: [{ templateid: templates.outer }, { templateid: templates.bystander }],
    }),
  }));
  const item = (hostid, key_) => ({ hostid, key_, name: key_, type: 2, value_type: 3 });
  await each("item", "itemid", ({ hostid, origin }) => !origin && item(hostid, "fault"));
  await each(
    "item",
    "parentItemid",
    ({ hostid, hasParent }) => hasParent && item(hostid, "parent"),
  );
  await each(
    "trigger",
    "parentid",
    ({ host, hasParent }) =>
      hasParent && { description: PARENT, expression: `last(/${host}/parent)>0` },
  );
  await each(
    "trigger",
    "linkid",
    ({ host, parentid, viaDisabled }) =>
      viaDisabled && {
        description: "Disabled link",
        expression: `last(/${host}/parent)>9`,
        status: 1,
        dependencies: [{ triggerid: parentid }],
      },
  );
  await each(
    "trigger",
    "triggerid",
    ({ host, origin, twoHosts, tags, parentid, linkid }) =>
      !origin && {
        description: "Fault",
        priority: 4,
        expression: `last(/${host}/fault)>0${twoHosts ? " or last(/other/idle)>0" : ""}`,
        tags: pairs(tags),
        dependencies: parentid ? [{ triggerid: linkid ?? parentid }] : [],
      },
  );
  await discover(
    lab,
    cases.filter(({ origin }) => origin === "discovered").map(({ host }) => host),
  );
  for (const one of cases.filter(({ origin }) => origin)) {
    const filter = { flags: one.origin === "discovered" ? 4 : 0 };
    one.triggerid = (
      await lab.rpc("trigger.get", { output: ["triggerid"], hostids: one.hostid, filter })
    )[0].triggerid;
  }
}

async function createAlerting(lab, { mediaTypes, otherGroupid }, each) {
  const emptyGroupid = await lab.create("usergroup", { name: "Nobody" });
  await each("usergroup", "usrgrpid", (one) => {
    const readable = [one.subgroupid ?? one.groupid, ...(one.readsBoth ? [otherGroupid] : [])];
    return userGroup(
      lab,
      one.name,
      one.rights?.(one) ?? readable.map((id) => [id, READ]),
      one.group?.(one),
    );
  });
  const user = (username, usrgrpid, media = [{}]) => ({
    username,
    roleid: 1,
    usrgrps: [{ usrgrpid }],
    medias: media.map(({ type = "Chat", ...fields }) => ({
      mediatypeid: mediaTypes[type],
      sendto: SECRETS.sendto,
      ...fields,
    })),
  });
  await each("user", "userid", (one) => ({
    ...user(one.username, one.usrgrpid, one.media),
    ...one.user,
  }));
  await each(
    "user",
    "colleagueid",
    ({ colleague, usrgrpid }) =>
      colleague && { ...user("colleague", usrgrpid), name: "Night", surname: "Shift" },
  );
  await each(
    "user",
    "managerid",
    ({ manager, usrgrpid }) => manager && user("manager", usrgrpid, manager.media),
  );
  await each("action", "actionid", (one) => {
    const conditions = [condition(0, 0, one.groupid), ...(one.conditions?.(one) ?? [])];
    const labelled = conditions.map((part, index) =>
      one.filter?.formula ? { ...part, formulaid: "ABC"[index] } : part,
    );
    const to = one.toUser
      ? { opmessage_usr: [{ userid: one.userid }] }
      : { opmessage_grp: [{ usrgrpid: one.toEmptyGroup ? emptyGroupid : one.usrgrpid }] };
    return (
      one.action !== null && {
        name: one.name,
        eventsource: 0,
        esc_period: "2h",
        filter: { evaltype: 1, conditions: labelled, ...one.filter },
        operations: [
          message(to, { mediatypeid: mediaTypes[one.only], ...one.operation }),
          ...(one.manager
            ? [message({ opmessage_usr: [{ userid: one.managerid }] }, { from: 3 })]
            : []),
        ],
        recovery_operations: [{ operationtype: 11, opmessage: { default_msg: 1 } }],
        ...one.action,
      }
    );
  });
}

/** Creates every set-up with one call for each kind of object. The cases that it returns have gained their ids. */
export async function buildSetups(lab, setups) {
  // The API wants a step of a minute at least, but the server takes any duration from a macro.
  const macros = {
    "{$STEP}": `${STEP_SECONDS}s`,
    "{$ANOTHER_DAY}": ANOTHER_DAY,
    "{$HOOK}": SECRETS.macro,
  };
  await lab.rpc(
    "usermacro.createglobal",
    Object.entries(macros).map(([macro, value]) => ({ macro, value })),
  );
  await lab.createHost({ host: "other", groups: ["Other"], items: [{ key: "idle" }] });
  const shared = {
    templates: await createTemplates(lab),
    mediaTypes: await createMediaTypes(lab),
    otherGroupid: await lab.groupId("Other"),
  };
  const cases = setups.map(([title, setup], n) => ({
    ...setup,
    ...shared,
    title,
    name: `case ${n}`,
    host: `case-${n}`,
    username: `user-${n}`,
  }));
  async function each(object, field, specOf) {
    const wanted = cases.filter(specOf);
    for (const [index, id] of (await lab.createAll(object, wanted.map(specOf))).entries())
      wanted[index][field] = id;
  }

  await createHosts(lab, cases, shared, each);
  await createAlerting(lab, shared, each);
  await lab.create("correlation", {
    name: "Close at once",
    filter: { evaltype: 0, conditions: [{ type: 1, tag: "correlate" }] },
    operations: [{ type: 1 }],
  });
  const maintained = cases.filter(({ maintenance }) => maintenance);
  for (const { name, hostid, maintenance } of maintained)
    await lab.createMaintenance(name, { hostids: [hostid] }, maintenance);
  await restartInMaintenance(
    lab,
    maintained.map(({ hostid }) => hostid),
  );
  return { cases, ...shared };
}

/** Fires them together, then does what each does to its problem afterwards. */
export async function fireSetups(lab, cases) {
  const values = cases.map(({ host, origin = "own" }) => ({ host, key: KEYS[origin], value: 1 }));
  const eventsOf = async (some) => {
    const query = `select objectid, eventid from events where source = 0 and value = 1 and objectid in (${some.map(({ triggerid }) => triggerid)})`;
    const events = new Map(
      await lab.until(async () => {
        const rows = await lab.sql(query);
        return rows.length === some.length && rows;
      }, "the problems"),
    );
    for (const one of some) one.eventid = events.get(one.triggerid);
  };
  // The correlation rule needs an older problem to be open.
  await lab.send([{ host: "other", key: "idle", value: 0 }, values[0]]);
  await eventsOf(cases.slice(0, 1));
  await lab.send(values.slice(1));
  await eventsOf(cases);
  const afterwards = cases
    .filter(({ after }) => after)
    .sort((a, b) => Number(b.isSlow ?? 0) - Number(a.isSlow ?? 0));
  for (const one of afterwards) await one.after(lab, { ...one, firstEventid: cases[0].eventid });
  await lab.reloadConfig();
}
