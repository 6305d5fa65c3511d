// What the parts of the benchmark share.
import {
  CHECKOUT,
  greetFleet,
  type Lab,
  refreshFleet,
  type Seed,
  startLab,
  stopAll,
} from "../lab/index.ts";

const PREFIX = `${CHECKOUT}-bench-`;
const GREETING_MS = 20_000;
/** Well within the time after which one-minute items look silent. */
const FRESH_MS = 60_000;

/** A file in `parts/` that exports one as `part` is run by its name. It prints Markdown. */
export interface Part {
  summary: string;
  run(bench: Bench): Promise<void>;
}

export interface Options {
  runs?: string;
  only?: string;
  /** A shell command that starts another MCP server. */
  peer?: string;
  /** A folder of cases, for a part that scores some. */
  cases?: string;
}

export class Bench {
  readonly #labs = new Map<Seed, Promise<Lab>>();
  #greeting?: Timer;
  #refreshedAt = 0;

  constructor(readonly options: Options) {}

  /** How many answers each figure is the median of. */
  runs(usual: number): number {
    return Number(this.options.runs ?? usual);
  }

  /** Whether `--only` lets a row be measured. */
  wants(title: string): boolean {
    return new RegExp(this.options.only ?? "").test(title);
  }

  /** A 7.0 lab, started once for all parts. Ask again before each figure, to keep a fleet alive. */
  async lab(seed: Seed): Promise<Lab> {
    const start = () => startLab({ name: PREFIX + seed, version: "7.0", seed });
    const lab = await this.#labs.getOrInsertComputed(seed, start);
    if (seed !== "fleet" || Date.now() - this.#refreshedAt < FRESH_MS) return lab;
    await refreshFleet(lab);
    this.#refreshedAt = Date.now();
    this.#greeting ??= setInterval(() => greetFleet(lab), GREETING_MS);
    return lab;
  }

  async close({ keepLabs = false }): Promise<void> {
    clearInterval(this.#greeting);
    if (!keepLabs) await stopAll(PREFIX);
  }
}
