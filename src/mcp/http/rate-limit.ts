/** A token bucket: `perMinute` may be spent at once, and come back evenly over a minute. */
export class Allowance {
  #left: number;
  #countedAt = performance.now();

  constructor(readonly perMinute: number) {
    this.#left = perMinute;
  }

  /** Whole seconds until one more may be spent; 0 if that is now. */
  get wait(): number {
    const now = performance.now();
    const regained = ((now - this.#countedAt) / 60_000) * this.perMinute;
    this.#left = Math.min(this.perMinute, this.#left + regained);
    this.#countedAt = now;
    return this.#left >= 1 ? 0 : Math.ceil(((1 - this.#left) * 60) / this.perMinute);
  }

  /** It may go into debt, which makes the next wait longer. */
  spend(): void {
    this.#left--;
  }
}
