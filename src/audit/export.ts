// The trail as a file that can be verified without its store: one JSON object a line, with each event's stored row.
import { z } from "zod";
import { HoldpointError } from "../core/errors.js";
import type { TrailRow } from "../store/trail.js";
import { inertJson } from "../text/visible.js";

/** Without it, an export that failed and left an empty file would verify. */
const HEADER = JSON.stringify({ holdpoint: "audit trail", version: 1 });

const text = z.string().optional();
const line = z.strictObject({
  seq: z.int(),
  at: z.int().optional(),
  owner: text,
  thread: text,
  gate: text,
  round_id: text,
  data: text,
  salt: text,
  digest: text,
  link: text,
  follows: z.int().optional(),
  erasure: text,
});

const FIELDS = line.keyof().options;

/** The export's lines, a page at a time. */
export async function* exportLines(pages: AsyncIterable<TrailRow[]>): AsyncGenerator<string[]> {
  yield [HEADER];
  for await (const page of pages) {
    yield page.map((row) => inertJson(Object.fromEntries(FIELDS.map((field) => [field, row[field] ?? undefined]))));
  }
}

function rowOf(json: string, place: string): TrailRow {
  try {
    return line.parse(JSON.parse(json));
  } catch {
    throw new HoldpointError("invalid_input", `${place}: this line is damaged, or is not an event of an export.`);
  }
}

export async function* readExport(lines: AsyncIterable<string>, file: string): AsyncGenerator<TrailRow[]> {
  let [number, hasHeader] = [0, false];
  for await (const raw of lines) {
    number += 1;
    // This also drops a byte order mark.
    const json = raw.trim();
    if (json === "") continue;
    if (hasHeader) yield [rowOf(json, `${file}:${number}`)];
    else if (json === HEADER) hasHeader = true;
    else break;
  }
  if (!hasHeader) throw new HoldpointError("invalid_input", `${file} was not written by: holdpoint audit export`);
}
