// A checkpoint is the newest link of the chain. It stands for every event up to there.
import { z } from "zod";
import { HoldpointError } from "../core/errors.js";
import type { Checkpoint } from "../core/events.js";
import type { Store } from "../store/store.js";
import { sealTrail } from "../store/trail.js";

const checkpoint = z.object({
  cursor: z.string().regex(/^\d{1,15}$/),
  link: z.string().regex(/^[\w-]{0,64}$/),
  at: z.iso.datetime(),
});
const checkpointOrWebhook = z.union([checkpoint, z.object({ data: checkpoint }).transform(({ data }) => data)]);

export async function takeCheckpoint(store: Store): Promise<Checkpoint> {
  const { seq, link } = await sealTrail(store);
  return { cursor: String(seq), link, at: new Date().toISOString() };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One checkpoint, a list, or one a line. Each may be the body of the webhook that brought it. */
export function parseCheckpoints(text: string, file: string): Checkpoint[] {
  const whole = parseJson(text);
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const values = whole === undefined ? lines.map(parseJson) : [whole].flat();
  // An empty file must not pass for a check that succeeded.
  if (values.length === 0) throw new HoldpointError("invalid_input", `${file} holds no checkpoint.`);
  return values.map((value, index) => {
    const { data } = checkpointOrWebhook.safeParse(value);
    if (data) return data;
    const message = `${file}: entry ${index + 1} is not a checkpoint. Make one with: holdpoint audit checkpoint`;
    throw new HoldpointError("invalid_input", message);
  });
}
