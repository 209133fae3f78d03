import { describeError, HoldpointError } from "../../core/errors.js";

export interface Finding {
  /** What was checked: `policy`, `store`, `server`, `notices`, or a host. */
  subject: string;
  status: "ok" | "warning" | "failed" | "skipped";
  text: string;
  /** Only the user can fix it, by trusting the hooks in Codex. */
  awaitsTrust?: boolean;
}

/** What a check says, or the error that stopped it. */
export async function findingOf(subject: string, check: () => Promise<string>): Promise<Finding> {
  try {
    return { subject, status: "ok", text: await check() };
  } catch (error) {
    const code = error instanceof HoldpointError ? ` [${error.code}]` : "";
    return { subject, status: "failed", text: describeError(error) + code };
  }
}
