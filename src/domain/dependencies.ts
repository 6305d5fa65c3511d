/** Every trigger that one depends on, nearest first. */
export function upstream(triggerid: string, parentsOf: (triggerid: string) => string[]): string[] {
  const found = new Set([triggerid]);
  for (const id of found) for (const parent of parentsOf(id)) found.add(parent);
  return [...found].slice(1);
}
