import { unique } from "../core/collections.ts";

interface Graph<Key extends string, Node> {
  key: Key;
  /** The rows at hand. Those that are read are added. */
  known: Map<string, Node>;
  read(ids: string[]): Promise<Node[]>;
  next(node: Node): string[];
}

/**
 * Follows links from `start`, a round for each level that is not at hand. Returns every id reached,
 * readable or not.
 */
export async function walkLinks<Key extends string, Node extends Record<Key, string>>(
  start: string[],
  { key, known, read, next }: Graph<Key, Node>,
): Promise<string[]> {
  const seen = new Set<string>();
  for (let ids = unique(start); ids.length > 0; ) {
    const missing = ids.filter((id) => !known.has(id));
    if (missing.length > 0) for (const node of await read(missing)) known.set(node[key], node);
    for (const id of ids) seen.add(id);
    ids = unique(ids.flatMap((id) => known.get(id) ?? []).flatMap(next)).filter(
      (id) => !seen.has(id),
    );
  }
  return [...seen];
}
