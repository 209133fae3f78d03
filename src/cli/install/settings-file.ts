// A host's settings, read and written back as their owner saved them.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Host } from "../../adapters/hooks/hosts.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import { isJsonObject, type JsonObject } from "../../core/json.js";
import { localDisk } from "../../gate/disk.js";

const MAX_BYTES = 4 * 1024 * 1024;
const BOM = "\ufeff";
/** Our plugin's first line holds its settings. */
export const PLUGIN_HEADER = "const HOLDPOINT = ";

export interface Settings {
  file: string;
  /** Without its byte order mark. Empty if there is no file. */
  text: string;
  hasBom: boolean;
  value: JsonObject;
}

export function settingsError(file: string, fault: string): HoldpointError {
  return new HoldpointError("invalid_input", `${file}: ${fault}.`, { details: { file } });
}

function readText(file: string): string {
  let bytes: Buffer;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return "";
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is over the limit of 4 MiB");
    bytes = readFileSync(file);
  } catch (error) {
    throw settingsError(file, `cannot be read: ${describeError(error)}`);
  }
  const text = bytes.toString();
  if (text.includes("\0") || !Buffer.from(text).equals(bytes))
    throw settingsError(file, "it is not UTF-8, which is all that the host reads. Save it as UTF-8");
  return text;
}

export function treeOf(text: string, errors: ParseError[] = []): Node | undefined {
  return parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
}

/** The host would read the last of them, and we would edit the first. */
function repeatedKey(object: Node | undefined): string | undefined {
  const keys = object?.type === "object" ? (object.children ?? []).map((pair) => pair.children?.[0]?.value) : [];
  return keys.find((key, index) => keys.indexOf(key) !== index);
}

function readPlugin(file: string, text: string): Settings {
  const [line = ""] = text.split("\n", 1);
  if (text && !line.startsWith(PLUGIN_HEADER)) throw settingsError(file, "it is not Holdpoint's plugin. Move it aside");
  return { file, text, hasBom: false, value: parse(line.slice(PLUGIN_HEADER.length)) ?? {} };
}

/** A file that is only read: JSON with comments, or TOML. A missing one is empty. */
export function readConfig(file: string): JsonObject {
  if (!file.endsWith(".toml")) return readSettings(file).value;
  const text = readText(file).replace(BOM, "");
  try {
    return createRequire(import.meta.url)("smol-toml").parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's message quotes the file, which may hold tokens.
    throw settingsError(`${file}:${(error as { line?: number }).line}`, "it is not TOML");
  }
}

export function readSettings(file: string): Settings {
  const whole = readText(file);
  if (file.endsWith(".js")) return readPlugin(file, whole);
  const text = whole.startsWith(BOM) ? whole.slice(1) : whole;
  const errors: ParseError[] = [];
  const tree = treeOf(text, errors);
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length;
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw settingsError(`${file}:${line}`, `it is not JSON: ${fault}`);
  }
  const value: unknown = tree ? parse(text) : {};
  if (!isJsonObject(value)) throw settingsError(file, "it is not a JSON object");
  const hooks = tree?.children?.filter((pair) => pair.children?.[0]?.value === "hooks") ?? [];
  const repeated = hooks.length > 1 ? "hooks" : repeatedKey(hooks[0]?.children?.[1]);
  if (repeated) throw settingsError(file, `it has "${repeated}" twice. Join the two`);
  return { file, text, value, hasBom: whole !== text };
}

/** We read more than the hosts promise to, and one that cannot read its settings runs without the hook. */
export function laxSyntaxWarning(host: Host, { file, text, hasBom }: Settings): string[] {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: host !== "gemini", allowEmptyContent: true });
  if (host === "opencode" || (errors.length === 0 && !hasBom)) return [];
  return [
    `${file} has a comment, a trailing comma or a byte order mark. If ${host} refuses those, it runs without the hook.`,
  ];
}

/** With its folder, if that leaves it empty: Gemini warns of an extension's folder that has no manifest. */
export function removeOurFile(file: string): void {
  rmSync(file, { force: true });
  if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
}

/** All or nothing, so that a running host never reads half of it. A link stays a link. */
export function writeSettings({ file, hasBom }: Settings, text: string): void {
  const target = localDisk.realPath(file);
  const draft = `${target}.${newId()}.tmp`;
  try {
    const old = statSync(target, { throwIfNoEntry: false });
    if (old) accessSync(target, constants.W_OK);
    const content = (hasBom ? BOM : "") + text;
    // Renaming would break its hard links.
    if (old && old.nlink > 1) {
      writeFileSync(target, content);
      return;
    }
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, content, { mode: 0o600, flag: "wx", flush: true });
    if (old) chmodSync(draft, old.mode);
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw settingsError(file, `cannot be written: ${describeError(error)}`);
  }
}
