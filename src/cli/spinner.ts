import type { Output } from "../core/system.ts";
import { progressText } from "../core/ui.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 80;
/** Most answers come sooner than this, and then nothing flickers. */
const QUIET_FRAMES = 4;
const CLEAR_LINE = "\r\x1b[K";

export interface Spinner {
  update(message: string, done?: number, total?: number): void;
  stop(): Promise<void>;
}

export function startSpinner(stderr: Output): Spinner {
  let text = "Asking Zabbix";
  let frame = -QUIET_FRAMES;
  const timer = setInterval(() => {
    if (++frame > 0) stderr.write(`${CLEAR_LINE}${FRAMES[frame % FRAMES.length]} ${text}`);
  }, FRAME_MS);
  return {
    update(...step) {
      text = progressText(...step);
    },
    async stop() {
      clearInterval(timer);
      if (frame > 0) await stderr.write(CLEAR_LINE);
    },
  };
}
