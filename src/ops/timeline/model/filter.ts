import { invalid } from "../../../core/errors.ts";
import { KINDS, type Kind, type Line } from "./entries.ts";

export interface Filter {
  kind?: KindName[];
  severity?: string;
  search?: string;
  tag?: string[];
  user?: string;
}

/** What a name in `kind` asks for besides entries of that very kind. */
const ALSO = {
  problem: ["flapping"],
  change: ["own_change"],
  maintenance: ["maintenance_start", "maintenance_end"],
} as const;

export const KIND_NAMES = [...KINDS, "maintenance"] as const;
type KindName = (typeof KIND_NAMES)[number];

const OF_PROBLEMS: Kind[] = ["problem", "flapping", "notification", "update", "resolved"];
const OF_PEOPLE: Kind[] = ["own_change", "change", "notification", "update"];

/** A filter leaves out the kinds that it says nothing about: a change has no severity. */
export function kindsFor({ kind: names, severity, tag, user }: Filter): Set<Kind> {
  const isNamed = (kind: Kind): boolean =>
    names?.some(
      (name) => name === kind || (ALSO as Record<string, readonly Kind[]>)[name]?.includes(kind),
    ) ?? kind !== "discovery";
  const kinds = KINDS.filter(isNamed)
    .filter((kind) => user === undefined || OF_PEOPLE.includes(kind))
    .filter((kind) => (severity === undefined && !tag) || names || OF_PROBLEMS.includes(kind));
  if (kinds.length > 0) return new Set(kinds);
  throw invalid(
    "no entry of that kind has a user",
    `leave 'user' out, or ask for: ${OF_PEOPLE.join(", ")}`,
  );
}

/** Of a line that stands for several changes, any one may match. */
export const textsOf = ({ entry, records = [] }: Line): string[] => [
  entry.name,
  entry.message ?? "",
  ...records.map(({ name }) => name),
];
