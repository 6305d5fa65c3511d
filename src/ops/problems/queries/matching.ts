// The open problems that a change by filter is about: those that `problems list` would show.
import { plural } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Scope, searchFor, tagFilter } from "../../../zabbix/lookups.ts";
import { leftOutNote, openProblems, type Problem } from "../../../zabbix/problems.ts";
import { exactGroups, exactHosts } from "../../../zabbix/write-targets.ts";

const MAX_PROBLEMS = 5000;

export interface ProblemFilter {
  host?: string;
  group?: string;
  search?: string;
  tag?: string[];
}

/** A change takes only exact names and patterns, where a read would also take a part of a name. */
async function exactScope({ zabbix }: Context, { host, group }: ProblemFilter): Promise<Scope> {
  const [hosts, groups] = await Promise.all([
    host === undefined ? undefined : exactHosts(zabbix, [host]),
    group === undefined ? undefined : exactGroups(zabbix, [group]),
  ]);
  const named = hosts?.map(({ hostid }) => hostid);
  const inGroup = groups?.flatMap(({ hostids }) => hostids);
  if (!named || !inGroup) return { hostids: named ?? inGroup };
  return { hostids: [...new Set(named).intersection(new Set(inGroup))] };
}

export async function matchingProblems(
  context: Context,
  filter: ProblemFilter,
): Promise<{ problems: Problem[]; note?: string }> {
  const { host, group, search, tag } = filter;
  const where = { ...searchFor(search, "name"), tags: tagFilter(tag) };
  const open = await openProblems(context, await exactScope(context, filter), where, 0);
  const note = leftOutNote(open);
  if (open.shown.length === 0) {
    throw new Failure("NOT_FOUND", ["No open problem matches.", note].join(" ").trim(), {
      suggestion: (suggest) =>
        `try the filter with ${suggest("problems.list", { host, group, search, tag })}`,
    });
  }
  if (open.shown.length <= MAX_PROBLEMS) return { problems: open.shown, note };
  throw invalid(
    `${plural(open.shown.length, "problem")} match, and the most in one change is ${MAX_PROBLEMS}`,
    "narrow the filter",
  );
}
