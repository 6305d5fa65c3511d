// The shapes of what `triggers backtest` and `triggers why` answer.
import type { Plot } from "../../chart/plot.ts";

export interface Tally {
  count: number;
  seconds_in_problem: number;
}

export interface ProblemList extends Tally {
  /** `ended` is null for one that was still open at the end of the window. */
  problems: { started: string; ended: string | null }[];
}

export interface Threshold {
  macro: string;
  /** Null if it is not defined. */
  value: string | null;
  origin: string | null;
}

export interface TriggerIdentity {
  triggerid?: string;
  name: string;
  host: string;
  host_name?: string;
}

export interface CandidateRow extends Tally {
  kind: string;
  title: string;
  macros?: string[];
  expression?: string;
  recovery_expression?: string;
  noise_removed: number;
  long_problems: number;
  /** How long a problem must last to count as long. */
  long_from_seconds: number;
  long_caught: number;
  later_by_seconds: number;
  applies_to: string;
  command: string | null;
}

export interface Comparison<Problems> {
  /** Null, with `not_replayed`, where it cannot be known. */
  replayed: Problems | null;
  not_replayed?: string;
  recorded: Problems | null;
  /** Whether a replay of the trigger as it stands gives the recorded problems. */
  matches_recorded: boolean | null;
  /** Where Zabbix has values for only the later part of the window. */
  replayed_from?: string;
}

export interface TriggerBacktest extends TriggerIdentity, Comparison<ProblemList> {
  from: string;
  to: string;
  expression: string;
  recovery_expression?: string;
  thresholds: Threshold[];
  /** The replay of the trigger as it stands, beside that of a change. */
  unchanged?: Tally;
  candidates?: CandidateRow[] | null;
  next?: string;
  /** For a terminal only. */
  plot?: Plot & { title: string };
}

export type BacktestRow = TriggerIdentity & Comparison<Tally>;

export interface GroupBacktest {
  from: string;
  to: string;
  /** Totals of the rows that could be replayed. */
  replayed: Tally | null;
  recorded: Tally | null;
  hosts: BacktestRow[];
}

export interface Reason {
  code: string;
  message: string;
  fix: string;
  triggerid?: string;
}

export type Verdict = "fired" | "not_fired" | "cannot_fire" | "unknown";

export interface ExplainedTrigger extends TriggerIdentity {
  verdict: Verdict;
  severity: string;
  expression: string;
  recovery_expression?: string;
  thresholds: Threshold[];
  /** Its newest problem in the window. */
  eventid?: string;
  closest: { time: string; value: number | null; summary: string } | null;
}

export interface Why {
  verdict: Verdict;
  host: string;
  host_name?: string;
  from: string;
  to: string;
  reasons: Reason[];
  triggers: ExplainedTrigger[];
}
