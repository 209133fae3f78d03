// Whatever a model or a user wrote goes into rich text, in which Slack parses no markup, mention or entity.
import type { PlainTextElement, RichTextBlock, RichTextBlockElement } from "@slack/types";
import { clip, visible, visibleLines } from "../../text/visible.js";

/**
 * Slack documents the number of blocks. It also refuses a message at a total size that it does not document, and
 * that others have met from about 12,000 characters.
 */
const ROOM = { message: { blocks: 50, bytes: 11_000 }, modal: { blocks: 100, bytes: 100_000 } } as const;

export function fitsIn(surface: keyof typeof ROOM, blocks: readonly unknown[]): boolean {
  return blocks.length <= ROOM[surface].blocks && Buffer.byteLength(JSON.stringify(blocks)) <= ROOM[surface].bytes;
}

/** For labels, which take no rich text. */
export function plain(text: string): PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}

/** One line, behind a bold label. Nothing in `text` can start a line of its own. */
export function line(label: string, text = ""): RichTextBlockElement {
  const bold = label ? [{ type: "text", text: visible(label), style: { bold: true } } as const] : [];
  const rest = text ? [{ type: "text", text: `${label ? " " : ""}${visible(text)}` } as const] : [];
  return { type: "rich_text_section", elements: [...bold, ...rest] };
}

/** A line that only explains, so it may be cut, or left out if there is nothing to say. */
export function clippedLine(label: string, texts: (string | undefined)[], characters = 300): RichTextBlockElement[] {
  const text = [...new Set(texts.filter(Boolean))].join("; ");
  return text ? [line(label, clip(visible(clip(text, characters)), characters))] : [];
}

/** All of a text, in a frame that it cannot leave. */
export function framed(text: string): RichTextBlockElement {
  return { type: "rich_text_preformatted", elements: [{ type: "text", text: visibleLines(text).join("\n") }] };
}

export function richText(...elements: RichTextBlockElement[]): RichTextBlock {
  return { type: "rich_text", elements };
}

/** Something said to one person. It may quote an error, which may quote a model. */
export function noteBlock(text: string): RichTextBlock {
  return richText(...clippedLine("", [text], 1000));
}
