import { cleanText } from "../../domain/untrusted.ts";
import type { Reply } from "../../execute/respond.ts";
import type { Log } from "../../execute/settings.ts";
import type { Tool } from "../listing.ts";

interface FinishedCall {
  user?: string;
  tool: Tool;
  reply: Reply;
  started: number;
}

/** One line a call. Arguments and messages may hold anything, so it has neither. */
export function logCall(log: Log | undefined, { user, tool, reply, started }: FinishedCall): void {
  const { envelope } = reply;
  const fields = [
    new Date().toISOString(),
    `user=${JSON.stringify(cleanText(user ?? ""))}`,
    `tool=${tool.listing.name}`,
    `outcome=${envelope.ok ? "ok" : envelope.error.code}`,
    `ms=${Math.round(performance.now() - started)}`,
  ];
  log?.info(fields.join(" "));
}
