import type { Word } from "../../core/footprint.js";
import { assign } from "./assignments.js";
import type { For, Select, SyntaxNode } from "./parser.js";
import { isFixedPoint, isNumber, joinScopes, NUMBER, type Value } from "./scope.js";
import { type Shell, unordered } from "./shell.js";
import { expandWords } from "./words.js";

/** A list up to this long is followed once for each of its words. */
const MAX_TURNS = 256;

export function walkFor(shell: Shell, node: For | Select): void {
  const name = node.name.value;
  const words = node.wordlist?.flatMap((word) => expandWords(shell, word));
  const literal = (word: Word): word is string => typeof word === "string";
  if (node.type === "For" && words?.every(literal) && words.length > 0 && words.length <= MAX_TURNS) {
    withExits(shell, (rejoin) => {
      for (const word of words) {
        assign(shell, name, word);
        follow(shell, node.body);
        rejoin();
      }
    });
    return;
  }
  const numbers = node.type === "For" && words?.every((word) => literal(word) && isNumber(word));
  const value: Value | undefined = numbers ? NUMBER : undefined;
  loop(shell, [node.body], () => assign(shell, name, value));
}

/** Follows a loop until another turn would teach nothing new. Each turn can only forget, so that comes soon. */
export function loop(shell: Shell, nodes: SyntaxNode[], beginTurn?: () => void): void {
  withExits(shell, (rejoin) => {
    for (let settled = false; !settled; ) {
      const start = shell.scope;
      let seen = start;
      unordered(shell, () => {
        beginTurn?.();
        for (const node of nodes) {
          seen = joinScopes(seen, shell.scope);
          follow(shell, node);
        }
      });
      rejoin();
      shell.scope = joinScopes(seen, shell.scope);
      settled = start.ended || isFixedPoint(start, shell.scope);
    }
  });
}

/** Follows a function's body as if it were written here. */
export function callFunction(shell: Shell, body: SyntaxNode): void {
  withExits(shell, (rejoin) => {
    follow(shell, body);
    rejoin();
  });
}

function follow(shell: Shell, node: SyntaxNode): void {
  const failed = shell.walk(node);
  shell.scope = joinScopes(shell.scope, failed);
}

/** `rejoin` adds the states in which `break`, `continue` or `return` has jumped. */
function withExits(shell: Shell, run: (rejoin: () => void) => void): void {
  const exit: Shell["exits"][number] = {};
  shell.exits.push(exit);
  run(() => {
    shell.scope = joinScopes(shell.scope, exit.scope ?? shell.scope);
  });
  shell.exits.pop();
}
