import { clip } from "../text/visible.js";

/** One thing wrong with a value, and where in it. */
export interface Issue {
  path: (string | number)[];
  message: string;
}

const MAX_LISTED = 8;

export function describeIssues(issues: readonly Issue[]): string {
  const listed = issues
    .slice(0, MAX_LISTED)
    .map(({ path, message }) => clip(path.length > 0 ? `${path.join(".")}: ${message}` : message, 300));
  if (issues.length > MAX_LISTED) listed.push(`and ${issues.length - MAX_LISTED} more`);
  return listed.join("; ");
}
