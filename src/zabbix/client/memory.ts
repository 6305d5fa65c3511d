/**
 * Lookups by key. Past a size as JSON, those set longest ago are forgotten.
 * Every command makes one, so it does without lru-cache, which takes a millisecond to load.
 */
export class Memory {
  readonly #entries = new Map<string, { value: unknown; size: number }>();
  #size = 0;

  constructor(readonly mostCharacters: number) {}

  get(key: string): unknown {
    return this.#entries.get(key)?.value;
  }

  set(key: string, value: unknown): void {
    this.delete(key);
    const size = key.length + JSON.stringify(value ?? null).length;
    if (size > this.mostCharacters) return;
    this.#entries.set(key, { value, size });
    this.#size += size;
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.mostCharacters) return;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }

  /** Oldest first. */
  entries(): [key: string, value: unknown][] {
    return [...this.#entries].map(([key, { value }]) => [key, value]);
  }
}
