import { abridge } from "../../core/collections.ts";
import type { Target } from "../../domain/change.ts";
import type { Threshold } from "./answers.ts";
import type { Trigger } from "./model/trigger.ts";

export const thresholdText = ({ macro, value, origin }: Threshold): string =>
  value === null
    ? `${macro} has no definition that this token can see`
    : `${macro} = ${value} (${origin})`;

export const triggerTarget = ({ triggerid, name, hosts }: Trigger): Target => ({
  kind: "trigger",
  id: triggerid,
  name: `${name} (${abridge(hosts.map((host) => host.name))})`,
});
