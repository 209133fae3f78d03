import { createHash } from "node:crypto";

/** A number from 0 up to 1 that depends on its arguments alone, so that every process draws the same. */
export function draw(...labels) {
  return createHash("sha1").update(labels.join(" ")).digest().readUInt32BE() / 2 ** 32;
}

export function pick(choices, ...labels) {
  return choices[Math.floor(draw(...labels) * choices.length)];
}
