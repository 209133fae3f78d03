// The parts of Slack's interaction payloads that are used.
import { z } from "zod";

const user = z.object({ id: z.string(), team_id: z.string().optional() });

const click = z.object({
  type: z.literal("block_actions"),
  user,
  trigger_id: z.string(),
  channel: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: z.enum(["approve", "deny", "edit"]), value: z.string() })]),
});

const input = z
  .object({ value: z.string().nullish(), selected_option: z.object({ value: z.string() }).nullish() })
  .transform(({ value, selected_option }) => selected_option?.value ?? value?.replace(/\r\n/g, "\n") ?? "");

const submission = z.object({
  type: z.literal("view_submission"),
  user,
  view: z.object({
    id: z.string(),
    callback_id: z.enum(["deny", "edit"]),
    private_metadata: z.string(),
    state: z.object({
      values: z.record(
        z.string(),
        z.object({ value: input }).transform(({ value }) => value),
      ),
    }),
  }),
});

export type SlackUser = z.infer<typeof user>;
export type Click = z.infer<typeof click>;
export type Submission = z.infer<typeof submission>;

const payload = z.discriminatedUnion("type", [click, submission]);

/** Undefined for what needs no more than an acknowledgement, such as a click on the link to the card. */
export function parsePayload(body: unknown): Click | Submission | undefined {
  return payload.safeParse(body).data;
}
