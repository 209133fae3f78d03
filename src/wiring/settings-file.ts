// The file of `holdpoint serve --config`: those of `createHandler`'s options that are plain data.
import { dirname, resolve } from "node:path";
import { HoldpointError, hasCode } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { isName } from "../core/names.js";
import { type Document, readDocument } from "../policy/document.js";
import type { Check } from "../schema/options.js";
import { checkOptions, type OptionPath, refuseOption } from "../schema/options.js";
import { visible } from "../text/visible.js";
import { locateStore } from "./open-store.js";
import { readSettingsText } from "./policy-file.js";
import { checkHandlerOptions, HANDLER_CHECKS, type HandlerOptions } from "./wire-handler.js";

/** A setting with such a key, in any section, is a secret. The file may only name the variable that holds it. */
const SECRET_KEY = /(secret|token|password)s?$/i;
const VARIABLE = /^[A-Z_][A-Z\d_]*$/;
const REFERENCE = "{ env: NAME }";
const MAX_DEPTH = 16;
/** The checks are those of this function. In their errors, the file and line take the place of its name. */
const SUBJECT = "createHandler";

function variableOf(path: OptionPath, reference: object): string {
  const { env: name, ...rest } = reference as { env?: unknown };
  if (typeof name !== "string" || !VARIABLE.test(name) || Object.keys(rest).length > 0) {
    refuseOption(path, `must be ${REFERENCE} alone, with the name of an environment variable in capitals`);
  }
  // A secret that was read from a file often ends in a line break.
  return process.env[name]?.trim() || refuseOption(path, `names ${name}, which is not set or is empty. Set it`);
}

/** Puts each variable's value in place of its `{ env: NAME }`. */
function withVariables(value: unknown, path: OptionPath): unknown {
  // Taken for absent, a setting that narrows something would fail open.
  if (value === null) refuseOption(path, "is empty. Fill it in or remove it");
  if (path.length > MAX_DEPTH)
    refuseOption(path.slice(0, 2) as [string, string], "is nested too deeply, or holds itself");
  if (Array.isArray(value)) return value.map((item, index) => withVariables(item, [...path, index]));
  if (isJsonObject(value)) {
    if (Object.hasOwn(value, "env")) return variableOf(path, value);
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withVariables(each, [...path, key])]));
  }
  if (SECRET_KEY.test(String(path.findLast((step) => typeof step === "string")))) {
    refuseOption(path, `is a secret. Put it in an environment variable, and write ${REFERENCE} here`);
  }
  if (typeof value === "string" && /\$\{\w+\}|^\$\w+$/.test(value)) {
    refuseOption(path, `has a $ variable, which is not read. For the whole value, write ${REFERENCE}`);
  }
  return value;
}

function optionsOf(document: Document, folder: string): HandlerOptions {
  if (document.value === null) throw new HoldpointError("invalid_input", "it is empty. For no settings, write {}.");
  const options = withVariables(document.value, [SUBJECT]) as HandlerOptions;
  const { approvers: _approvers, authenticate: _authenticate, log: _log, ...checks } = HANDLER_CHECKS;
  checkOptions<object>(SUBJECT, options, { ...checks, policy: [isName, "a file's path"] satisfies Check });
  checkHandlerOptions(options);
  const { store, policy } = options;
  const isFile = store !== undefined && store !== ":memory:" && typeof locateStore(store) === "string";
  return {
    ...options,
    store: isFile ? resolve(folder, store as string) : store,
    policy: policy && resolve(folder, policy as string),
  };
}

/** Paths in it are from its own folder. One mistake refuses it whole. */
export function readSettingsFile(path: string): Promise<HandlerOptions> {
  const file = resolve(path);
  return readSettings(file, () => readSettingsText(file), dirname(file));
}

/** `file` names where the text is from, in errors. */
export async function readSettings(file: string, read: () => string, folder: string): Promise<HandlerOptions> {
  let document: Document | undefined;
  try {
    document = await readDocument({ file, text: read() }, { holdsSecrets: true });
    return optionsOf(document, folder);
  } catch (error) {
    if (!hasCode(error, "invalid_input", "invalid_policy")) throw error;
    if (!document) throw new HoldpointError("invalid_input", error.message, { details: error.details });
    const line = Array.isArray(error.details.path) ? document.lineOf(error.details.path) : undefined;
    const message = `${file}${line ? `:${line}` : ""}: ${error.message.replace(`${SUBJECT}: `, "")}`;
    throw new HoldpointError("invalid_input", visible(message), { details: { file, line } });
  }
}
