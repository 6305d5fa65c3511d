// One tool for every `KIND list` that has none of its own, since each tool costs every
// conversation.
import type { Declaration } from "../core/declaration.ts";
import { invalid } from "../core/errors.ts";
import { choice, group, host, json, optional, paging, text } from "../core/params.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import { execute } from "../execute/execute.ts";
import { readInput } from "../execute/input.ts";
import { errorBody } from "../execute/respond.ts";
import type { Operation } from "../ops/define.ts";
import { operations } from "../ops/registry.ts";
import { listingOf, type Tool } from "./listing.ts";

type Values = Record<string, unknown>;

export const LIST_TOOL = "zabbix_list";

export const listKindOf = ({ name, tool }: Operation): string | undefined =>
  tool ? undefined : /^(\w+)\.list$/.exec(name)?.[1];

const lists = new Map(
  operations.flatMap((operation) => {
    const kind = listKindOf(operation);
    return kind ? [[kind, operation] as const] : [];
  }),
);

const SHARED = { host: optional(host), group, search: optional(text("")), ...paging };

function ownFilters(): string {
  const lines = [...lists].flatMap(([kind, { input }]) => {
    const own = Object.keys(input).filter((name) => !(name in SHARED));
    return own.length > 0 ? `${kind}: ${own.join(",")}` : [];
  });
  return lines.join("; ");
}

const declaration: Declaration = {
  name: LIST_TOOL,
  tool: LIST_TOOL,
  summary: "List configuration, with ids",
  details: "macros: effective values and their origin. changes: those made here, with plan ids.",
  input: {
    kind: choice("", [...lists.keys()]),
    ...SHARED,
    filters: optional(json(ownFilters())),
  },
  examples: { "A host's triggers": { kind: "triggers", host: "web1" } },
};

/** The tool's input for a list operation's. */
export function listInput(kind: string, input: Values): Values {
  const entries = Object.entries(input).filter(([, value]) => value !== undefined);
  const own = entries.filter(([name]) => !(name in SHARED));
  return {
    kind,
    ...Object.fromEntries(entries.filter(([name]) => name in SHARED)),
    ...(own.length > 0 && { filters: Object.fromEntries(own) }),
  };
}

function chosenList(raw: unknown): { operation: Operation; input: Values } {
  const { kind, filters, ...shared } = readInput(declaration, raw);
  if (Array.isArray(filters)) throw invalid("'filters' must be a JSON object");
  const operation = lists.get(kind as string) as Operation;
  return { operation, input: { ...(filters as Values), ...shared } };
}

export const listTool: Tool = {
  listing: listingOf(declaration),
  async call(raw, caller) {
    try {
      const { operation, input } = chosenList(raw);
      return await execute(operation, input, caller);
    } catch (error) {
      return { envelope: cleanDeep({ ok: false, error: errorBody(error, caller.suggest) }) };
    }
  },
};
