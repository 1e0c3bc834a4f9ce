/**
 * A map that never changes in place. Its copies share the first entries and each keeps its own changes, so a copy costs only as
 * much as what differs.
 */
export class LayeredMap<Value extends object> implements Iterable<[string, Value]> {
  #shared = new Map<string, Value>();
  /** Null for what has been removed. */
  #changes = new Map<string, Value | null>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  get(key: string): Value | undefined {
    const changed = this.#changes.get(key);
    return changed === undefined ? this.#shared.get(key) : (changed ?? undefined);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** A missing value is a removal. */
  with(changes: Iterable<[string, Value | null | undefined]>): LayeredMap<Value> {
    const copy = new LayeredMap<Value>();
    if (this.#size === 0) {
      for (const [key, value] of changes) if (value) copy.#shared.set(key, value);
      copy.#size = copy.#shared.size;
      return copy;
    }

    [copy.#shared, copy.#changes, copy.#size] = [this.#shared, new Map(this.#changes), this.#size];
    for (const [key, value] of changes) {
      copy.#size += Number(Boolean(value)) - Number(copy.has(key));
      copy.#changes.set(key, value ?? null);
    }
    return copy;
  }

  keys(): string[] {
    const kept = [...this.#shared.keys()].filter((key) => !this.#changes.has(key));
    return [...kept, ...[...this.#changes.keys()].filter((key) => this.has(key))];
  }

  *[Symbol.iterator](): Iterator<[string, Value]> {
    for (const entry of this.#shared) if (!this.#changes.has(entry[0])) yield entry;
    for (const [key, value] of this.#changes) if (value !== null) yield [key, value];
  }
}
