// `massadd` and `massremove`: one field lists the objects to change, and the others what they gain
// or lose.
import { invalid } from "../../core/errors.ts";
import {
  type ApiCall,
  type Draft,
  NOTHING_TO_UNDO,
  type Probe,
  reversed,
  type Undo,
} from "../../domain/change.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";
import { bulkListing, idsUnder } from "../effects/reach.ts";
import { type Fields, objectOf, rowsOf, verbOf } from "../methods.ts";
import { idsIn, type Selection, selectOf } from "./objects.ts";
import { findSubjects, summaryOf } from "./subjects.ts";
import { changesOf, Namer } from "./words.ts";

/** Groups and their members, whichever of the two a call is a method of. */
interface Membership {
  member: string;
  groupids: string[];
  memberids: string[];
}

function membershipIn(object: string, row: Fields): Membership | undefined {
  const member = object.replace("group", "");
  const groupids = idsUnder(row.groups ?? row.groupids, "groupid");
  const memberids = idsUnder(row[`${member}s`] ?? row[`${member}ids`], `${member}id`);
  const isAllThatChanges = Object.keys(row).length === 2 && groupids.length > 0;
  return isAllThatChanges ? { member, groupids, memberids } : undefined;
}

async function undoOfMembership(zabbix: Reader, verb: string, own: Membership): Promise<Undo> {
  const { member, groupids, memberids } = own;
  const key = `${member}id`;
  const [select, groups] = selectOf(member, "groups") as Selection;
  const query = { output: [key], [select]: ["groupid"], [`${key}s`]: memberids };
  const rows = await listOnce<Fields>(zabbix, member, query);
  const adds = verb === "massadd";
  const calls = groupids.flatMap((groupid): ApiCall[] => {
    const changed = rows.filter(
      (row) => idsUnder(row[groups], "groupid").includes(groupid) !== adds,
    );
    const ids = idsUnder(changed, key);
    if (ids.length === 0) return [];
    if (adds) {
      return [
        { method: `${member}.massremove`, params: { [`${key}s`]: ids, groupids: [groupid] } },
      ];
    }
    const params = { [`${member}s`]: ids.map((id) => ({ [key]: id })), groups: [{ groupid }] };
    return [{ method: `${member}.massadd`, params }];
  });
  const watch: Probe = {
    what: `a ${member}'s groups`,
    object: member,
    query,
    fields: [key, groups],
  };
  return calls.length > 0 ? { calls, watch: [watch] } : NOTHING_TO_UNDO;
}

export async function draftBulk(zabbix: Reader, method: string, key: string, row: Fields) {
  const [object, verb] = [objectOf(method), verbOf(method)];
  const adds = verb === "massadd";
  const listing = bulkListing(method, key);
  const { [listing]: listed, ...others } = row;
  if (idsIn(listing, listed, key).length === 0 || Object.keys(others).length === 0) {
    throw invalid(`${method} needs '${listing}', and something to ${adds ? "add" : "remove"}`);
  }
  const lists = Object.fromEntries(
    Object.entries(others).map(([field, value]) => [field, rowsOf(value)]),
  );
  const namer = new Namer(zabbix, object);
  const membership = membershipIn(object, row);
  const unrecorded = `only groups are recorded for ${method}; ${object}.update can be undone`;
  const [{ targets, preconditions }, undo] = await Promise.all([
    findSubjects(zabbix, { method, params: row }),
    membership ? undoOfMembership(zabbix, verb, membership) : { impossible: unrecorded },
    namer.learn([lists]),
  ]);
  const gains = changesOf(namer, {}, lists);
  return {
    summary: summaryOf(adds ? "Add to" : "Remove from", object, targets),
    targets,
    changes: adds ? gains : reversed(gains),
    calls: [{ method, params: row }],
    preconditions,
    undo,
  } satisfies Draft;
}
