import type { Writable } from "node:stream";
import { type Style, styleFor } from "./style.js";

/** Where a dialog draws. A write that fails rejects: nobody may approve what could not be shown. */
export interface Screen {
  output: Writable;
  style: Style;
  write(text: string): Promise<void>;
  print(...lines: string[]): Promise<void>;
}

export function screenOn(output: Writable): Screen {
  const write = (text: string): Promise<void> =>
    new Promise((resolve, reject) => void output.write(text, (error) => (error ? reject(error) : resolve())));
  return { output, style: styleFor(output), write, print: (...lines) => write(`${lines.join("\n")}\n`) };
}
