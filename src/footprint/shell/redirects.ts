import type { Word } from "../../core/footprint.js";
import { recordPath } from "../paths.js";
import { knownPrefix } from "../programs/reading.js";
import { recordFetch } from "../urls.js";
import { assign } from "./assignments.js";
import type { Redirection } from "./parser.js";
import { markUnreadable, placeOf, type Shell } from "./shell.js";
import { expandHereDoc, expandText, expandWords } from "./words.js";
import { checkRedirect } from "./zsh.js";

const SOCKET = /^\/dev\/(tcp|udp)\/([^/]*)\/(.*)$/s;
const DESCRIPTOR = /^(\d+-?|-)$/;

/** Returns the text that a heredoc or here-string gives as input. */
export function recordRedirects(shell: Shell, redirects: readonly Redirection[]): Word | undefined {
  let input: Word | undefined;
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    checkRedirect(shell, redirect);
    if (descriptor?.type === "FileDescriptorVariable") {
      if (/^\w+$/.test(descriptor.name)) assign(shell, descriptor.name, undefined);
      else markUnreadable(shell, descriptor.name, "a variable's subscript can run commands");
    }
    const number = descriptor
      ? descriptor.type === "FileDescriptor"
        ? descriptor.value
        : -1
      : operator[0] === "<"
        ? 0
        : 1;
    let text: Word | undefined;
    if (redirect.type === "HereDoc") text = expandHereDoc(shell, redirect);
    else if (!redirect.target) markUnreadable(shell, operator, "it has a syntax error");
    else if (redirect.type === "HereString") text = expandText(shell, redirect.target);
    else {
      const targets = expandWords(shell, redirect.target);
      // A plain `sh` does not expand a glob here, and takes it as the file's name.
      if (redirect.target.parts?.some(({ type }) => type === "Glob") && !/[$`~]/.test(redirect.target.text))
        targets.push(redirect.target.value);
      for (const target of targets) recordTarget(shell, operator, number, target);
    }
    if (number === 0) input = text;
  }
  return input;
}

function recordTarget(shell: Shell, operator: string, number: number, target: Word): void {
  const { recording, streams } = shell;
  const place = placeOf(shell);
  const isOutput = number === 1 || number === 2;
  if (operator.endsWith("&") && typeof target === "string" && DESCRIPTOR.test(target)) {
    streams.rewired ||= isOutput && !/^[12-]$/.test(target);
    return;
  }
  // Bash expands the target of `>&` a second time.
  if (operator === ">&" && (typeof target !== "string" || /[$`*?[{~\\'"<(]/.test(target)))
    markUnreadable(shell, operator, "bash expands this target twice");
  const [, scheme, host, port] = SOCKET.exec(knownPrefix(target)) ?? [];
  if (scheme) {
    recordFetch(recording, place, `${scheme}://${host}${/^\d+$/.test(port ?? "") ? `:${port}` : ""}`);
    return;
  }
  streams.rewired ||= isOutput && operator === "<";
  noteStream(shell, target);
  if (operator[0] === "<") recordPath(recording, place, target, { access: "read" });
  if (operator.includes(">")) recordPath(recording, place, target, { access: "write" });
}

export function noteStream({ streams }: Shell, word: Word): void {
  streams.named ||= typeof word === "string" && /^\/dev\/(std(out|err)|fd\/)/.test(word);
}
