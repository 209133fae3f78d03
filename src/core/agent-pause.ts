// An operator's pause. While one covers a run, none of its calls starts.

/** With neither field, every agent. */
export interface PauseScope {
  /** The name of a run's agent or of any of its ancestors, or on a server, of its key. */
  agent?: string;
  owner?: string;
}

export interface Pause extends PauseScope {
  by: string;
  reason?: string;
  since: string;
}
