// What went wrong with Slack, in our own words: an error's text can quote a header, a URL or a whole reply.

const HINTS: Readonly<Record<string, string>> = {
  invalid_auth: "check botToken and appToken",
  token_revoked: "check botToken and appToken",
  account_inactive: "install the app again",
  missing_scope: "the bot token needs chat:write, and the app-level token connections:write",
  not_in_channel: "invite the app to the channel",
  channel_not_found: "check the channel's id, and invite the app to it",
  is_archived: "the channel is archived",
};

function asCode(value: unknown): string | undefined {
  return typeof value === "string" && /^\w{1,60}$/.test(value) ? value : undefined;
}

/** Slack's code for a refusal, such as `not_in_channel`. */
export function refusalOf(error: unknown): string | undefined {
  return asCode(Object(error).data?.error);
}

export function failureOf(error: unknown): { cause: string; afterMs?: number } {
  const { retryAfter, statusCode, original } = Object(error);
  const refusal = refusalOf(error);
  if (refusal) {
    return { cause: `Slack answered ${refusal}${Object.hasOwn(HINTS, refusal) ? `: ${HINTS[refusal]}` : ""}` };
  }
  if (typeof retryAfter === "number") return { cause: "Slack answered 429", afterMs: retryAfter * 1000 };
  if (typeof statusCode === "number") return { cause: `Slack answered ${statusCode}` };
  if (!original) return { cause: "Slack gave no usable answer" };
  if (/^(Timeout|Abort)Error$/.test(original.name)) return { cause: "Slack did not answer in time" };
  return { cause: `Slack could not be reached (${asCode(original.cause?.code) ?? "no connection"})` };
}
