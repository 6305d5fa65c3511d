// A seeded random estate, in which every action meets every event.
import {
  ANOTHER_DAY,
  condition,
  DENY,
  discover,
  hoursAround,
  message,
  READ,
  restartInMaintenance,
  userGroup,
} from "./stage.ts";

const SIZE = { hosts: 8, triggers: 24, userGroups: 12, users: 24, actions: 40 };
const GROUPS = ["EU", "EU/Riga", "EU/Riga/Rack", "EUROPA", "US", "US/East"];
const TAG_NAMES = ["team", "teammate", "env", "layer", "shell", "component", "bystander"];
const TAG_VALUES = ["db", "dba", "DB", "prod", "inner", "disk", ""];
const WORDS = ["Disk", "disk", "fault", "Load", "rnd-1"];
const ZONES = ["UTC", "Asia/Tokyo", "America/New_York", "Asia/Kathmandu"];

function dice(seed) {
  let rolls = 0;
  const below = (limit) => Number(Bun.hash.wyhash(`${seed} ${rolls++}`) % BigInt(limit));
  const pick = (items) => items[below(items.length)];
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  return {
    below,
    pick,
    times,
    chance: (percent) => below(100) < percent,
    /** Between `least` and `most` draws, without repeats. */
    several: (least, most, draw) => [
      ...new Map(
        times(least + below(most - least + 1), draw).map((one) => [JSON.stringify(one), one]),
      ).values(),
    ],
  };
}

async function createEstate(lab, { pick, times, chance, several, below }, templates) {
  const groupids = await lab.createAll(
    "hostgroup",
    GROUPS.map((name) => ({ name })),
  );
  const tags = (most) =>
    several(0, most, () => ({ tag: pick(TAG_NAMES.slice(0, 3)), value: pick(TAG_VALUES) }));
  const hosts = times(SIZE.hosts, (n) => ({
    host: `rnd-${n}`,
    groups: several(1, 2, () => ({ groupid: pick(groupids) })),
    tags: tags(1),
    templates:
      n < 3
        ? [
            { templateid: n ? templates.outer : templates.inner },
            { templateid: templates.bystander },
          ]
        : [],
  }));
  const hostids = await lab.createAll("host", hosts);
  const owners = times(SIZE.triggers, () =>
    several(1, chance(25) ? 2 : 1, () => below(SIZE.hosts)),
  );
  const values = owners.flatMap((own, n) =>
    own.map((index) => ({ host: hosts[index].host, key: `k${n}`, hostid: hostids[index] })),
  );
  await lab.createAll(
    "item",
    values.map(({ hostid, key }) => ({
      hostid,
      key_: key,
      name: key,
      type: 2,
      value_type: 3,
      tags: tags(1),
    })),
  );
  await lab.createAll(
    "trigger",
    owners.map((own, n) => ({
      description: `${pick(WORDS)} ${n}${own.length === 1 ? " on {HOST.NAME}" : ""}`,
      priority: below(6),
      expression: own.map((index) => `last(/${hosts[index].host}/k${n})>0`).join(" and "),
      tags: tags(2),
    })),
  );
  const templated = hosts.slice(0, 3).map(({ host }) => host);
  await discover(lab, templated);
  values.push(
    ...templated.flatMap((host) => ["inherited", "volume[data]"].map((key) => ({ host, key }))),
  );
  const triggers = await lab.rpc("trigger.get", {
    output: ["triggerid"],
    hostids,
    sortfield: "triggerid",
  });

  await lab.createMaintenance("Random, whole", { hostids: hostids.slice(-2) });
  const only = several(2, 3, () => ({
    tag: pick(TAG_NAMES.slice(0, 3)),
    operator: pick([0, 2]),
    value: pick(["db", ""]),
  }));
  await lab.createMaintenance(
    "Random, by tag",
    { hostids: hostids.slice(-4) },
    { tags: only, tags_evaltype: pick([0, 2]) },
  );
  return { groupids, hostids, values, triggerids: triggers.map(({ triggerid }) => triggerid) };
}

async function createPeople(
  lab,
  { pick, times, chance, several, below },
  { groupids },
  mediaTypes,
  periods,
) {
  const filter = () => {
    const tag = pick(["", ...TAG_NAMES]);
    return { groupid: pick(groupids), tag, value: tag && pick(["", "db", "inner"]) };
  };
  const usrgrpids = await lab.createAll(
    "usergroup",
    times(SIZE.userGroups, (n) => {
      const rights = groupids
        .filter(() => chance(65))
        .map((id) => [id, chance(10) ? DENY : pick([READ, 3])]);
      return userGroup(lab, `rnd ${n}`, rights, {
        users_status: Number(n === 0),
        tag_filters: chance(25) ? several(2, 6, filter) : [],
      });
    }),
  );
  const types = ["Chat", "Chat", "Phone", "Phone", "Retired", "Blank"].map(
    (name) => mediaTypes[name],
  );
  const userids = await lab.createAll(
    "user",
    times(SIZE.users, (n) => ({
      username: `rnd-${n}`,
      roleid: pick([1, 1, 1, 2, 3]),
      timezone: chance(50) ? "default" : pick(ZONES),
      usrgrps: several(1, 2, () => ({ usrgrpid: pick(usrgrpids) })),
      medias: times(pick([0, 1, 1, 2, 2, 3]), () => ({
        mediatypeid: pick(types),
        sendto: "somewhere",
        active: Number(chance(15)),
        severity: chance(50) ? 63 : below(64),
        period: chance(50) ? periods[0] : pick(periods),
      })),
    })),
  );
  return { usrgrpids, userids, types };
}

function filterOf(
  { pick, several, chance, below },
  { groupids, hostids, triggerids },
  templates,
  periods,
) {
  const kinds = [
    () => condition(0, below(2), pick(groupids)),
    () => condition(1, below(2), pick(hostids)),
    () => condition(2, below(2), chance(50) ? templates.trigger : pick(triggerids)),
    () => condition(3, pick([2, 3]), pick(WORDS)),
    () => condition(4, pick([0, 1, 5, 6]), below(6)),
    () => condition(6, pick([4, 7]), pick(periods)),
    () => condition(13, below(2), pick([templates.inner, templates.outer, templates.bystander])),
    () => condition(16, pick([10, 11])),
    () => condition(25, below(4), pick(TAG_NAMES)),
    () => condition(26, below(4), pick(TAG_VALUES.slice(0, -1)), pick(TAG_NAMES)),
  ];
  const evaltype = below(4);
  const conditions = several(evaltype === 3 ? 2 : 0, 4, () => pick(kinds)());
  // Zabbix refuses to AND two triggers.
  const isRefused = conditions.filter(({ conditiontype }) => conditiontype === 2).length > 1;
  if (evaltype < 3) return { evaltype: isRefused ? 2 : evaltype, conditions };
  const join = (labels) => {
    const negation = chance(20) ? "not " : "";
    if (labels.length === 1) return negation + labels;
    const cut = 1 + below(labels.length - 1);
    const text = `${join(labels.slice(0, cut))} ${isRefused ? "or" : pick(["and", "or"])} ${join(labels.slice(cut))}`;
    return chance(50) ? `${negation}(${text})` : text;
  };
  const labels = "ABCD".slice(0, conditions.length);
  return {
    evaltype,
    formula: join(labels),
    conditions: conditions.map((one, n) => ({ ...one, formulaid: labels[n] })),
  };
}

export async function buildRandom(lab, seed, { templates, mediaTypes }) {
  const random = dice(seed);
  const { pick, times, chance, several } = random;
  const periods = [
    "1-7,00:00-24:00",
    ANOTHER_DAY,
    "{$ANOTHER_DAY}",
    "{$UNDEFINED}",
    ...ZONES.map(hoursAround),
  ];
  await lab.rpc("settings.update", { default_timezone: "America/New_York" });
  const estate = await createEstate(lab, random, templates);
  const { usrgrpids, userids, types } = await createPeople(
    lab,
    random,
    estate,
    mediaTypes,
    periods,
  );
  const operation = () =>
    message(
      {
        opmessage_grp: several(0, 1, () => ({ usrgrpid: pick(usrgrpids) })),
        opmessage_usr: several(1, 2, () => ({ userid: pick(userids) })),
      },
      {
        mediatypeid: chance(60) ? 0 : pick(types),
        custom: chance(25),
        from: chance(85) ? 1 : 2,
        until: pick([0, 2, 3]),
        opconditions: chance(20) ? several(1, 2, () => condition(14, 0, pick([0, 1]))) : [],
        evaltype: pick([0, 1, 2]),
      },
    );
  const actionids = await lab.createAll(
    "action",
    times(SIZE.actions, (n) => ({
      name: `rnd ${n}`,
      eventsource: 0,
      status: Number(chance(10)),
      esc_period: "2h",
      pause_suppressed: Number(chance(60)),
      filter: filterOf(random, estate, templates, periods),
      operations: times(pick([1, 1, 2]), operation),
    })),
  );
  await restartInMaintenance(lab, estate.hostids.slice(-4));
  const [[addressed]] = await lab.sql(`select count(*) from (
    select actionid, userid from operations join opmessage_usr using (operationid) union
    select actionid, userid from operations join opmessage_grp using (operationid) join users_groups using (usrgrpid)
  ) pairs where actionid in (${actionids})`);
  return { ...estate, combinations: Number(addressed) * estate.triggerids.length };
}
