// What 8.0 holds and 7.0 cannot, kept beside the lab and merged into its replies.
// Nothing here acts: the lab's server still suppresses by hosts and positive tags alone.
import type { RpcCall, RpcReply } from "./proxy.ts";

/** Bits of an update's `action`. Only their names are in the source that could be checked. */
export const UPDATE_BITS = { maintenanceSuppress: 512, maintenanceUnsuppress: 1024, rule: 2048 };

// biome-ignore lint/suspicious/noExplicitAny: calls and rows of any shape pass through
export type Loose = Record<string, any>;

const NEGATED_OPERATORS = [1, 3];

const asText = (rows: Loose[]): Loose[] =>
  rows.map((row) => Object.fromEntries(Object.entries(row).map(([key, at]) => [key, String(at)])));

function picked(row: Loose, output: unknown): Loose {
  if (!Array.isArray(output)) return { ...row };
  return Object.fromEntries(output.filter((key) => key in row).map((key) => [key, row[key]]));
}

export const rowsOf = (result: unknown): Loose[] =>
  typeof result === "object" ? Object.values(result as Loose) : [];

const withId = (params: Loose, id: string) => {
  if (Array.isArray(params.output)) params.output = [...new Set([...params.output, id])];
};

export class Zabbix8 {
  /** By maintenance id: `{ triggers, event_names, tags }`, each as last written. */
  readonly maintenances = new Map<string, Record<string, Loose[]>>();
  /** Event processing rules: `{ cep_ruleid, name }`. */
  readonly rules: Loose[] = [];
  /** By event id: `{ suppressions, updates }`. */
  readonly #events = new Map();
  /** What a call said before it was put in 7.0's words. */
  readonly #asked = new WeakMap();
  #lastId = 900_000;

  /** Has an event processing rule suppress an open problem. Returns the rule's id. */
  suppressByRule(eventid: string, name: string, suppress_until = 0): string {
    const cep_ruleid = this.updateByRule(eventid, name);
    const suppression = { maintenanceid: 0, userid: 0, cep_ruleid, suppress_until };
    this.#eventOf(eventid).suppressions.push(...asText([suppression]));
    return cep_ruleid;
  }

  /** Records that an event processing rule changed a problem. Returns the rule's id. */
  updateByRule(eventid: string, name: string): string {
    const cep_ruleid = String(++this.#lastId);
    this.rules.push({ cep_ruleid, name, status: "0" });
    this.addUpdate(eventid, { action: UPDATE_BITS.rule, cep_ruleid, details: "{}" });
    return cep_ruleid;
  }

  /** An update that no user made, such as the one by which a maintenance suppresses a problem. */
  addUpdate(eventid: string, fields: object): void {
    const clock = Math.floor(Date.now() / 1000);
    const none = { userid: 0, old_severity: 0, new_severity: 0, suppress_until: 0, taskid: 0 };
    const actors = { maintenanceid: 0, cep_ruleid: 0, details: "" };
    const row = { acknowledgeid: ++this.#lastId, eventid, clock, message: "", ...none, ...actors };
    this.#eventOf(eventid).updates.unshift(...asText([{ ...row, ...fields }]));
  }

  onCall(call: RpcCall) {
    const { method, params } = call;
    this.#asked.set(call, structuredClone(params));
    if (method === "ceprule.get") return { result: this.#findRules(params) };
    if (method === "maintenance.get") withId(params, "maintenanceid");
    if (/^maintenance\.(create|update)$/.test(method)) [params].flat().forEach(keepToSeven);
    if (/^(problem|event)\.get$/.test(method)) askAsSeven(params);
    return undefined;
  }

  onReply({ result }: RpcReply, call: RpcCall): void {
    const { method } = call;
    const asked = this.#asked.get(call);
    if (/^maintenance\.(create|update)$/.test(method))
      this.#store((result as Loose).maintenanceids, asked);
    if (method === "maintenance.get") {
      for (const row of rowsOf(result)) this.#completeMaintenance(row, asked);
    }
    if (/^(problem|event)\.get$/.test(method)) {
      for (const row of rowsOf(result)) this.#completeEvent(row, asked);
    }
    // 8.0 returns this, and refuses it when the tags are sent back.
    if (method === "trigger.get" && asked.selectTags === "extend") {
      for (const tag of rowsOf(result).flatMap(({ tags }) => tags)) tag.automatic = "0";
    }
  }

  #eventOf(eventid: string) {
    return this.#events.getOrInsert(eventid, { suppressions: [], updates: [] });
  }

  #findRules({ cep_ruleids, output, countOutput }: Loose) {
    const wanted = cep_ruleids && [cep_ruleids].flat().map(String);
    const rules = this.rules.filter(({ cep_ruleid }) => wanted?.includes(cep_ruleid) ?? true);
    return countOutput ? String(rules.length) : rules.map((rule) => picked(rule, output));
  }

  #store(ids: string[], written: Loose): void {
    for (const [index, fields] of [written].flat().entries()) {
      const kept = this.maintenances.getOrInsert(String(ids[index]), {});
      const { triggers, event_names, tags } = fields;
      if (triggers) kept.triggers = asText(triggers);
      if (event_names)
        kept.event_names = asText(event_names.map((at: Loose) => ({ operator: 2, ...at })));
      if (tags) kept.tags = asText(tags.map((tag: Loose) => ({ operator: 2, value: "", ...tag })));
    }
  }

  #completeMaintenance(row: Loose, { selectTriggers, selectEventNames, selectTags }: Loose): void {
    const {
      triggers = [],
      event_names = [],
      tags,
    } = this.maintenances.get(row.maintenanceid) ?? {};
    if (selectTriggers) row.triggers = triggers.map((at) => picked(at, selectTriggers));
    if (selectEventNames) row.event_names = event_names.map((at) => picked(at, selectEventNames));
    if (selectTags && tags) row.tags = tags.map((tag) => picked(tag, selectTags));
  }

  #completeEvent(row: Loose, { selectSuppressionData, selectAcknowledges }: Loose): void {
    const { suppressions = [], updates = [] } = this.#events.get(row.eventid) ?? {};
    if ("suppressed" in row && suppressions.length > 0) row.suppressed = "1";
    const merge = (added: Loose[], stored: Loose[], defaults: Loose, select: unknown) =>
      [...added, ...stored].map((entry) => picked({ ...defaults, ...entry }, select));
    if (Array.isArray(row.suppression_data)) {
      const stored = row.suppression_data;
      row.suppression_data = merge(
        suppressions,
        stored,
        { cep_ruleid: "0" },
        selectSuppressionData,
      );
    }
    if (Array.isArray(row.acknowledges)) {
      const defaults = { maintenanceid: "0", cep_ruleid: "0", details: "" };
      row.acknowledges = merge(updates, row.acknowledges, defaults, selectAcknowledges);
    }
  }
}

function keepToSeven(maintenance: Loose): void {
  delete maintenance.triggers;
  delete maintenance.event_names;
  if (!maintenance.tags) return;
  maintenance.tags = maintenance.tags.filter(
    ({ operator }: Loose) => !NEGATED_OPERATORS.includes(Number(operator)),
  );
}

function askAsSeven(params: Loose): void {
  const newer = {
    selectSuppressionData: ["cep_ruleid"],
    selectAcknowledges: ["maintenanceid", "cep_ruleid", "details"],
  };
  for (const [select, fields] of Object.entries(newer)) {
    if (!Array.isArray(params[select])) continue;
    params[select] = params[select].filter((name: string) => !fields.includes(name));
  }
  withId(params, "eventid");
}
