import { loadProfile, type Profile } from "../config/profile.ts";
import { ProfileCredential, Sessions } from "./sessions.ts";
import type { Settings } from "./settings.ts";

/** What a process keeps between calls. */
export class Runtime {
  readonly sessions: Sessions;
  /** The profile's own token. A call may bring another. */
  readonly credential: ProfileCredential;
  #profileName?: string;

  constructor(readonly settings: Settings) {
    this.#profileName = settings.profile;
    this.sessions = new Sessions(settings);
    this.credential = new ProfileCredential(this.sessions, () => this.profile());
  }

  /** Read afresh each time. The first choice sticks, so `profile use` moves no running server. */
  profile(): Profile {
    const profile = loadProfile(this.settings.env, this.#profileName);
    this.#profileName = profile.name;
    return profile;
  }
}
