import { chargeWork } from "../recording.js";
import { evaluateArithmetic } from "./arithmetic.js";
import { walkCommand } from "./command.js";
import { walkCondition } from "./condition.js";
import { loop, walkFor } from "./loops.js";
import type { If, ParsedScript, SyntaxNode } from "./parser.js";
import { recordRedirects } from "./redirects.js";
import { joinScopes, type Scope, withoutVariables } from "./scope.js";
import { inSubshell, markUnreadable, nested, recordStatement, type Shell, unordered } from "./shell.js";
import { expandText } from "./words.js";
import { checkFunctionName, checkInputs, differsInZsh } from "./zsh.js";

type Node<Type extends SyntaxNode["type"]> = Extract<SyntaxNode, { type: Type }>;

/** Follows every branch of a node. It leaves the state on success in `shell.scope`, and returns that on failure. */
export function walk(shell: Shell, node: SyntaxNode): Scope {
  chargeWork(shell.recording, 10);
  switch (node.type) {
    case "Script":
      return walkScript(shell, node, node.source);
    case "CompoundList":
      return walkList(shell, node.commands);
    case "Statement":
      return node.background ? walkBackground(shell, node.command) : walk(shell, node.command);
    case "Command":
      return walkCommand(shell, node);
    case "AndOr":
      return walkAndOr(shell, node);
    case "Pipeline":
      return walkPipeline(shell, node);
    case "Redirected": {
      recordRedirects(shell, node.redirects);
      const skipped = shell.scope;
      return joinScopes(skipped, walk(shell, node.command));
    }
    default:
      return nested(shell, () => walkCompound(shell, node));
  }
}

/** `source` is absent for a substitution whose positions refer to the text around it. */
export function walkScript(shell: Shell, script: ParsedScript, source: string | undefined): Scope {
  if (script.errors?.length) markUnreadable(shell, source ?? "a substitution", "it has a syntax error");
  const outer = shell.source;
  shell.source = source ?? outer;
  const failed = walkList(shell, script.commands);
  shell.source = outer;
  return failed;
}

function walkCompound(shell: Shell, node: SyntaxNode): Scope {
  switch (node.type) {
    case "BraceGroup":
      return walk(shell, node.body);
    case "Subshell":
      inSubshell(shell, () => walk(shell, node.body));
      break;
    case "If":
      walkIf(shell, node);
      break;
    case "Case":
      walkCase(shell, node);
      break;
    case "For":
    case "Select":
      walkFor(shell, node);
      break;
    case "While":
      loop(shell, [node.clause, node.body]);
      break;
    case "ArithmeticFor":
      evaluateArithmetic(shell, node.initialize);
      loop(shell, [node.body], () => {
        evaluateArithmetic(shell, node.test);
        evaluateArithmetic(shell, node.update);
      });
      break;
    case "ArithmeticCommand":
      evaluateArithmetic(shell, node.expression, node.body);
      break;
    case "TestCommand":
      walkCondition(shell, node.expression);
      break;
    case "Function":
      define(shell, node);
      break;
    case "Coproc":
      differsInZsh(shell, "coproc");
      walkConcurrently(shell, node.body);
      shell.scope = withoutVariables(shell.scope);
      break;
    default:
      markUnreadable(shell, node.type, "it uses syntax that is not known");
  }
  return shell.scope;
}

function walkList(shell: Shell, statements: readonly SyntaxNode[]): Scope {
  let failed = shell.scope;
  for (const statement of statements) {
    shell.scope = joinScopes(shell.scope, failed);
    failed = walk(shell, statement);
  }
  return failed;
}

function walkConcurrently(shell: Shell, node: SyntaxNode): Scope {
  unordered(shell, () => inSubshell(shell, () => walk(shell, node)));
  return shell.scope;
}

/** Of `a && b &`, bash sends both to the background, and zsh only `b`. */
function walkBackground(shell: Shell, node: SyntaxNode): Scope {
  if (node.type !== "AndOr") return walkConcurrently(shell, node);
  const before = shell.scope;
  const failed = unordered(shell, () => walkAndOr(shell, node, true));
  shell.scope = joinScopes(before, joinScopes(shell.scope, failed));
  return shell.scope;
}

function walkAndOr(shell: Shell, { commands, operators }: Node<"AndOr">, lastInBackground = false): Scope {
  let failed = shell.scope;
  for (const [index, command] of commands.entries()) {
    const succeeded = shell.scope;
    const follow = lastInBackground && index === commands.length - 1 ? walkConcurrently : walk;
    if (index === 0) failed = follow(shell, command);
    else if (operators[index - 1] === "&&") failed = joinScopes(follow(shell, command), failed);
    else {
      shell.scope = failed;
      failed = follow(shell, command);
      shell.scope = joinScopes(succeeded, shell.scope);
    }
  }
  return failed;
}

function walkPipeline(shell: Shell, { commands, prefixes }: Node<"Pipeline">): Scope {
  const before = shell.scope;
  const last = commands.at(-1);
  if (!last) return before;
  if (commands.length === 1) {
    const failed = walk(shell, last);
    if (prefixes.length === 0) return failed;
    shell.scope = joinScopes(shell.scope, failed);
    // Zsh takes the `-p` of `time -p` for the program, and then the command does not run.
    if (prefixes.some(({ type }) => type === "Time")) shell.scope = joinScopes(before, shell.scope);
    return shell.scope;
  }
  for (const command of commands.slice(1)) if (command.type === "Command") checkInputs(shell, command.redirects, 1);
  for (const command of commands.slice(0, -1)) walkConcurrently(shell, command);
  // In zsh, and in bash with `lastpipe`, the last command runs in the shell itself.
  const failed = unordered(shell, () => walk(shell, last));
  shell.scope = joinScopes(before, joinScopes(shell.scope, failed));
  return shell.scope;
}

function walkIf(shell: Shell, node: If): void {
  const endings: Scope[] = [];
  const finish = (failed: Scope): number => endings.push(failed, shell.scope);
  for (const branch of [node, ...node.elif]) {
    const otherwise = walk(shell, branch.clause);
    finish(walk(shell, branch.then));
    shell.scope = otherwise;
  }
  finish(node.else ? walk(shell, node.else) : shell.scope);
  shell.scope = endings.reduce(joinScopes);
}

function walkCase(shell: Shell, { word, items }: Node<"Case">): void {
  expandText(shell, word);
  // Each arm starts from what any arm before it may have left, since `;&` falls through.
  for (const { pattern, body } of items) {
    const before = shell.scope;
    for (const each of pattern) expandText(shell, each);
    const failed = walk(shell, body);
    shell.scope = joinScopes(before, joinScopes(shell.scope, failed));
  }
}

/** The body is followed here, since a later call may run it, and again wherever this line calls it. */
function define(shell: Shell, { name: { value: name }, body }: Node<"Function">): void {
  recordStatement(shell, `${name}()`, [`${name}()`], "a function can stand in for any program");
  checkFunctionName(shell, name);
  const bodies = shell.functions.get(name) ?? [];
  if (!bodies.includes(body)) shell.functions.set(name, [...bodies, body]);
  inSubshell(shell, () => {
    shell.scope = withoutVariables(shell.scope);
    walk(shell, body);
  });
}
