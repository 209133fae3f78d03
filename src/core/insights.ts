/** An allow rule that history supports. */
export interface Suggestion {
  /** One item of a policy's `allow` list, as a line of YAML. */
  rule: string;
  /** The calls that people approved, and that it would have let through, alone or with other suggestions. */
  saves: number;
  /** One of those calls, by its id. */
  example: string;
}

export interface Suggestions {
  suggestions: Suggestion[];
  /** The calls that people answered. */
  questions: number;
  /** Those that all the suggestions together would have saved. */
  saved: number;
  /** The server's policy file, where it has one. */
  file?: string;
}

export interface Insights {
  /** Where the period has too many calls to read: only those after this time are counted. */
  cutAt?: string;
  calls: number;
  /** The calls that went to a person. */
  asked: number;
  /** Of those, the ones that were approved unedited, approved with an edit, and denied or aborted. */
  approved: number;
  edited: number;
  refused: number;
  /** Every day of the period, oldest first. */
  days: { date: string; calls: number; asked: number }[];
  /** The requests that people answered, by how long that took. The last bucket has no end. */
  waits: { underMs?: number; requests: number }[];
  /** To three significant digits. */
  medianWaitMs?: number;
  /** What asks most, most first. */
  askers: { label: string; asked: number; refused: number }[];
}
