// A macro needs a person, unless it is shown to be a number that only triggers compare with.
import { abridge, isRecord } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { TEXT_MACRO } from "../../domain/codes.ts";
import { isPlainQuantity, suggestsSecret } from "../../domain/secrets.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { macroUses } from "../../zabbix/macro-uses.ts";
import { type Fields, isId, rowsOf, verbOf } from "../methods.ts";
import { REASONS } from "../write-table.ts";
import { reachOf, readMacros, subjectIds } from "./reach.ts";

/** Finding every use reads a host's whole configuration. */
const MOST_HOSTS_EXAMINED = 10;

const isNumber = ({ macro, value, type = TEXT_MACRO }: Fields): boolean =>
  String(type) === TEXT_MACRO && isPlainQuantity(String(value)) && !suggestsSecret(String(macro));

async function otherUse(zabbix: Reader, { hostid, macro }: Fields): Promise<string | undefined> {
  const { thresholds, others } = await macroUses(zabbix, String(hostid), String(macro));
  if (others.length > 0) return `${macro} is used in ${abridge(others)}`;
  return thresholds.length > 0 ? undefined : `no trigger uses ${macro}, and ${REASONS.macro}`;
}

/** Why a host's `usermacro` call needs a person, unless all that it sets are thresholds. */
export async function macroHarm(zabbix: Reader, call: ApiCall): Promise<string | undefined> {
  const rows = rowsOf(call.params).filter(isRecord);
  const isNew = verbOf(call.method) === "create";
  const [olds, reach] = await Promise.all([
    isNew ? [] : readMacros(zabbix, subjectIds(call)),
    reachOf(zabbix, call),
  ]);
  const oldOf = (row: Fields) => olds.find((old) => old.hostmacroid === String(row.hostmacroid));
  // Each macro as it is and as it will be, since a call may rename it.
  const states: Fields[] = [...olds, ...rows.map((row) => ({ ...oldOf(row), ...row }))].map(
    (state) => ({ ...state }),
  );
  const isExaminable =
    states.length > 0 &&
    states.every((state) => isId(state.hostid) && isNumber(state)) &&
    reach.templates.length === 0 &&
    reach.hostids.length <= MOST_HOSTS_EXAMINED;
  if (!isExaminable) return REASONS.macro;
  return (await Promise.all(states.map((state) => otherUse(zabbix, state)))).find(Boolean);
}
