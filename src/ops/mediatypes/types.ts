export const FIELDS = ["mediatypeid", "name", "type", "status"] as const;
const TYPES: Record<string, string> = { 0: "email", 1: "script", 2: "sms", 4: "webhook" };

export const typeName = (type: string): string => TYPES[type] ?? `type ${type}`;
