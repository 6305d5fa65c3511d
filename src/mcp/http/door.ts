// Who is let in over HTTP, and whom they then act as.
import type { Credential, SignIn } from "../../execute/sessions.ts";
import { refuseStranger } from "./guards.ts";
import type { Listener } from "./listener.ts";

/** One request that was let in. */
export interface Admission {
  credential: Credential;
  /** The Zabbix user, once known. */
  user(): string | undefined;
  /** Runs each of the request's tool calls. */
  during<Value>(work: () => Promise<Value>): Promise<Value>;
  /** A refusal to send in place of the answer, if the caller has proved to have no right to it. */
  confirm?(): Promise<Response | undefined>;
}

export interface Door {
  admit(request: Request, address: string): Promise<Admission | Response>;
}

/** Whoever has the server's bearer token, if it has one, acts as the profile. */
export function sharedDoor(shared: Credential, listener: Listener): Door {
  let latest: SignIn | undefined;
  const admission: Admission = {
    credential: {
      async signIn() {
        latest = await shared.signIn();
        return latest;
      },
      forget: () => shared.forget(),
    },
    user: () => latest?.session.identity?.username,
    during: (work) => work(),
  };
  return { admit: async (request) => refuseStranger(request, listener) ?? admission };
}
