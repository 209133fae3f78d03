// The blocks that Holdpoint uses, with the limits of Slack's Block Kit reference. Any other field is refused.
import { z } from "zod";

const object = z.strictObject;
const upTo = (most) => z.string().min(1).max(most);
const plain = (most) => object({ type: z.literal("plain_text"), text: upTo(most), emoji: z.boolean().optional() });
const mrkdwn = object({ type: z.literal("mrkdwn"), text: upTo(3000), verbatim: z.boolean().optional() });
const distinct = (key) => (items) => {
  const ids = items.flatMap((item) => item[key] ?? []);
  return new Set(ids).size === ids.length;
};

const button = object({
  type: z.literal("button"),
  action_id: upTo(255),
  text: plain(75),
  value: upTo(2000).optional(),
  url: z.url().max(3000).optional(),
  style: z.enum(["primary", "danger"]).optional(),
});
const option = object({ text: plain(75), value: upTo(75) });
const inputElement = z.discriminatedUnion("type", [
  object({
    type: z.literal("plain_text_input"),
    action_id: upTo(255),
    initial_value: upTo(3000).optional(),
    max_length: z.int().min(1).max(3000).optional(),
    multiline: z.boolean().optional(),
  }),
  object({
    type: z.literal("radio_buttons"),
    action_id: upTo(255),
    options: z.array(option).min(1).max(10),
    initial_option: option.optional(),
  }),
]);
const run = object({
  type: z.literal("text"),
  text: z.string().min(1),
  style: object({ bold: z.boolean() }).optional(),
});
const richText = object({
  type: z.enum(["rich_text_section", "rich_text_preformatted"]),
  elements: z.array(run).min(1),
});

const block = (type, fields) => object({ type: z.literal(type), block_id: upTo(255).optional(), ...fields });
const anyBlock = z.discriminatedUnion("type", [
  block("header", { text: plain(150) }),
  block("divider"),
  block("rich_text", { elements: z.array(richText).min(1) }),
  block("context", { elements: z.array(mrkdwn).min(1).max(10) }),
  block("actions", { elements: z.array(button).min(1).max(25).refine(distinct("action_id")) }),
  block("input", {
    label: plain(2000),
    hint: plain(2000).optional(),
    optional: z.boolean().optional(),
    element: inputElement,
  }),
]);
const blocks = (most) => z.array(anyBlock).min(1).max(most).refine(distinct("block_id"));

export const MESSAGE = z.object({ text: upTo(4000), blocks: blocks(50) });

export const MODAL = object({
  type: z.literal("modal"),
  title: plain(24),
  submit: plain(24).optional(),
  close: plain(24).optional(),
  callback_id: upTo(255).optional(),
  private_metadata: upTo(3000).optional(),
  blocks: blocks(100),
})
  .refine((view) => view.submit || !view.blocks.some(({ type }) => type === "input"))
  .refine((view) => Buffer.byteLength(JSON.stringify(view)) <= 250_000);

/** What a person reads, a line for each paragraph. */
export function textOf(node) {
  if (Array.isArray(node)) return node.map(textOf).join("\n");
  if (/^rich_text_/.test(node.type)) return node.elements.map(textOf).join("");
  if (node.type === "button") return `[${node.text.text}]`;
  if (node.type === "input") return `${node.label.text}: <${node.element.initial_value ?? ""}>`;
  return typeof node.text === "string" ? node.text : textOf(node.text ?? node.elements ?? []);
}
