export function availabilityWord(available: boolean | null | undefined): string {
  if (typeof available !== "boolean") return "";
  return available ? "available" : "unreachable";
}
