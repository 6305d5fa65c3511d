import { abridge, plural } from "../../core/collections.ts";
import { formatDuration } from "../../domain/time.ts";
import type { ProblemRow } from "../../zabbix/problems.ts";
import type { HostHealth } from "./health.ts";

const FLAPPING_FIRINGS = 4;

/** What the facts about a host amount to, in plain words, the most telling first. */
export function hostFindings(
  { status, expectsData, problems, items }: HostHealth,
  worst: ProblemRow | undefined,
  recent: { objectid: string; name: string }[] | null,
  now: number,
): string[] {
  const ago = (time: string): string => formatDuration(now - Date.parse(time) / 1000);
  const firings = [...Map.groupBy(recent ?? [], ({ objectid }) => objectid).values()];
  const judged = items ? items.enabled - items.unsupported.length - items.unjudged : 0;
  const lastData = status.last_data
    ? `the newest value of any item came ${ago(status.last_data)} ago`
    : "nothing came in the last day";

  const faults = [
    !status.monitored && "The host is disabled: nothing is collected and no trigger can fire.",
    ...(status.unreachable ?? []).map(({ via, address, error, since }) => {
      const route =
        via === "proxy"
          ? "its proxy"
          : `its ${via.replace("_", " ")}${address ? ` at ${address}` : ""}`;
      return `Zabbix cannot reach it through ${route}${since ? `, for ${ago(since)} now` : ""}: ${error}`;
    }),
    status.in_maintenance &&
      `It is in maintenance "${status.maintenance_name}"${expectsData || !status.monitored ? "" : ", which stops data collection"}.`,
    worst &&
      `${plural(status.active_problems ?? 0, "open problem")}; the worst is "${worst.name}" (${worst.severity}, for ${ago(worst.started)}).`,
    status.suppressed_problems &&
      `Suppressed: ${plural(status.suppressed_problems, "problem")}, for which notifications may be held back.`,
    problems?.dependent.length &&
      `Hidden behind a firing trigger that they depend on: ${plural(problems.dependent.length, "problem")}.`,
    items?.silent.length &&
      (items.silent.length === judged
        ? `Everything that should report regularly is silent (${plural(judged, "item")}); ${lastData}${status.last_data ? "" : ", which is no fault if the host was only just added"}.`
        : `Silent for three intervals or more: ${items.silent.length} of ${plural(judged, "regularly collected item")}.`),
    items?.unsupported.length &&
      `Not supported, and so not collected: ${plural(items.unsupported.length, "item")}.`,
    items?.awaited.length &&
      `No value yet, and not late for the first: ${abridge(items.awaited.map(({ name }) => name))}.`,
    items?.enabled === 0 && "It has no enabled items, so nothing is measured.",
    ...firings
      .filter(({ length }) => length >= FLAPPING_FIRINGS)
      .slice(0, 3)
      .map((events) => `"${events[0]?.name}" fired ${events.length} times in 24 hours.`),
    !problems && "Its problems could not be read, so there may be some.",
    !items && "Its items could not be read, so it may be silent.",
  ].filter((finding) => typeof finding === "string");

  const cannotJudge = expectsData && items && items.unjudged > 0 && judged === 0;
  return [
    ...(faults.length > 0
      ? faults
      : [`No open problems${judged > 0 ? ", and data is arriving on time" : ""}.`]),
    ...(cannotJudge ? [`No item has an interval, so silence cannot be judged; ${lastData}.`] : []),
  ];
}
