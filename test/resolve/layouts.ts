// Message templates of the kinds that people write, for the real server to render.
// Each is [subject, message]. Those under `vague` cannot tell one firing from another.
const WHEN = "{EVENT.DATE} {EVENT.TIME}";
const ENDED = "{EVENT.RECOVERY.DATE} {EVENT.RECOVERY.TIME}";
const UPDATED = "{EVENT.UPDATE.DATE} {EVENT.UPDATE.TIME}";
const LINK = "{$ZABBIX.URL}/tr_events.php?triggerid={TRIGGER.ID}&eventid={EVENT.ID}";

export const PROBLEM = {
  default: [
    "Problem: {EVENT.NAME}",
    "Problem started at {EVENT.TIME} on {EVENT.DATE}\nProblem name: {EVENT.NAME}\nHost: {HOST.NAME}\nSeverity: {EVENT.SEVERITY}\nOperational data: {EVENT.OPDATA}\nOriginal problem ID: {EVENT.ID}",
  ],
  sms: ["", `{EVENT.SEVERITY}: {EVENT.NAME}\nHost: {HOST.NAME}\n${WHEN}`],
  json: ["", '{"machine":"{HOST.HOST}","eventid":"{EVENT.ID}","what":"{EVENT.NAME}"}'],
  "JSON with odd keys": ["", `{"a":"{EVENT.NAME}","b":"{HOST.IP}","c":"${WHEN}","d":{ITEM.VALUE}}`],
  "JSON with a link": ["", `{"text":"{EVENT.NAME}\\n{HOST.NAME}","href":"${LINK}"}`],
  CSV: ["", "{EVENT.ID},{HOST.HOST},{EVENT.NAME},{EVENT.NSEVERITY}"],
  pipes: ["", "{TRIGGER.STATUS}|{HOST.NAME}|{TRIGGER.NAME}|{EVENT.ID}"],
  syslog: ["", `${WHEN} zabbix[812]: node={HOST.DNS} msg="{EVENT.NAME}" val={ITEM.VALUE}`],
  XML: [
    "",
    "<alarm><node>{HOST.HOST}</node><text>{EVENT.NAME}</text><ref>{EVENT.ID}</ref></alarm>",
  ],
  YAML: ["", `alarm:\n  about: {EVENT.NAME}\n  where: {HOST.NAME}\n  since: ${WHEN}`],
  "HTML table": [
    "{EVENT.NAME}",
    `<table><tr><td>Gerät</td><td><b>{HOST.NAME}</b></td></tr><tr><td>Seit</td><td>${WHEN}</td></tr></table>`,
  ],
  Markdown: ["🔥 *{EVENT.NAME}*", "_{HOST.HOST}_ `{ITEM.VALUE}` since {EVENT.TIME}"],
  prose: ["", "Heads up, {HOST.NAME} has had {EVENT.NAME} since {EVENT.TIME} on {EVENT.DATE}."],
  "address only": ["{EVENT.NAME}", "Host: {HOST.IP}\nEvent ID: {EVENT.ID}"],
  "link only": ["", LINK],
  "trigger id and time": ["", `T {TRIGGER.ID} ${WHEN}`],
  "no name": ["", `{HOST.NAME} ({HOST.IP}) ${WHEN}`],
  "no name, and an id": ["", "{HOST.HOST} #{EVENT.ID}"],
  "no host": ["{EVENT.NAME}", "#{EVENT.ID}"],
  "the trigger's name": ["{TRIGGER.NAME}", `{HOST.HOST} ${WHEN}`],
  "with other hosts": [
    "{EVENT.NAME}",
    `{HOST.HOST} ${WHEN}\nSent by Zabbix server, relayed by spare`,
  ],
  German: [
    "Störung: {EVENT.NAME}",
    "Gerät: {HOST.NAME}\nVorfall Nr. {EVENT.ID}\nWert: {ITEM.VALUE}",
  ],
  French: [
    "Alerte sur {HOST.NAME}",
    "Panne : {EVENT.NAME}\nDébut : le {EVENT.DATE} à {EVENT.TIME}",
  ],
  Spanish: ["Incidencia en {HOST.HOST}", "Qué: {EVENT.NAME}\nID del evento: {EVENT.ID}"],
  Polish: ["Awaria: {EVENT.NAME}", `Urządzenie: {HOST.NAME} [{HOST.IP}]\nPoczątek: ${WHEN}`],
  Turkish: ["Sorun: {EVENT.NAME}", "Sunucu: {HOST.NAME}\nOlay: {EVENT.ID}\nSaat: {EVENT.TIME}"],
  Russian: [
    "❌ {EVENT.NAME}",
    "Устройство: {HOST.NAME}\nТриггер №{TRIGGER.ID}, событие №{EVENT.ID}",
  ],
  Chinese: ["", `服务器{HOST.HOST}发生故障{EVENT.NAME}，时间${WHEN}`],
  Japanese: ["【障害】{EVENT.NAME}", `対象：{HOST.NAME}\n発生：${WHEN}`],
  Korean: ["장애: {EVENT.NAME}", "서버: {HOST.HOST}\n번호: {EVENT.ID}"],
  Arabic: ["مشكلة: {EVENT.NAME}", `الجهاز: {HOST.IP}\nالوقت: ${WHEN}`],
  vague: ["{TRIGGER.STATUS}", "{EVENT.NAME} - {HOST.HOST} ({HOST.IP})"],
  "vague, with a value": ["", "{HOST.HOST} {EVENT.NAME} {ITEM.VALUE}"],
  "vague, with a rack": ["", "{EVENT.NAME} on {HOST.HOST} in rack #1"],
  "vague, with no host": ["{EVENT.NAME}", "Severity: {EVENT.SEVERITY}"],
  "vague, with no host but a time": ["{EVENT.NAME}", WHEN],
};

export const RECOVERY = {
  "default recovery": [
    "Resolved in {EVENT.DURATION}: {EVENT.NAME}",
    "Problem has been resolved at {EVENT.RECOVERY.TIME} on {EVENT.RECOVERY.DATE}\nProblem name: {EVENT.NAME}\nProblem duration: {EVENT.DURATION}\nHost: {HOST.NAME}\nOriginal problem ID: {EVENT.ID}",
  ],
  "the recovery's id": ["OK: {EVENT.NAME}", "{HOST.HOST}, ref {EVENT.RECOVERY.ID}"],
  "the recovery's time": ["Rozwiązano: {EVENT.NAME}", `{HOST.NAME} ${ENDED}`],
  "only a duration": ["Resolved in {EVENT.DURATION}: {EVENT.NAME}", "Host: {HOST.NAME}"],
  "both times": ["", `已恢复 {HOST.HOST} {EVENT.NAME} ${WHEN} → ${ENDED}`],
  "vague recovery": ["{TRIGGER.STATUS}", "{EVENT.NAME} - {HOST.HOST} ({HOST.IP})"],
  "vague, in Finnish": ["Korjattu: {EVENT.NAME}", "{HOST.NAME}"],
};

export const UPDATE = {
  "default update": [
    "Updated problem in {EVENT.AGE}: {EVENT.NAME}",
    `{USER.FULLNAME} {EVENT.UPDATE.ACTION} problem at ${UPDATED}.\n{EVENT.UPDATE.MESSAGE}\n\nCurrent problem status is {EVENT.STATUS}, age is {EVENT.AGE}.`,
  ],
  "SMS update": ["", `{USER.FULLNAME} {EVENT.UPDATE.ACTION} problem in {EVENT.AGE} at ${UPDATED}`],
  "Dutch update": ["Bijgewerkt: {EVENT.NAME}", `{HOST.NAME}, ${UPDATED}\n{EVENT.UPDATE.MESSAGE}`],
};
