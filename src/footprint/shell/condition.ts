import { recordPath } from "../paths.js";
import { FILE_COMPARISON, FILE_TEST } from "../programs/readers.js";
import { checkNumeric } from "./arithmetic.js";
import type { TestExpression, WordNode } from "./parser.js";
import { joinScopes } from "./scope.js";
import { markUnreadable, placeOf, type Shell } from "./shell.js";
import { expandText } from "./words.js";

/** `[[ … ]]`, which runs no program but looks at files and evaluates arithmetic. */
export function walkCondition(shell: Shell, node: TestExpression): void {
  switch (node.type) {
    case "TestUnary":
      operand(shell, node.operand, FILE_TEST.test(node.operator) || node.operator === "-a");
      if (/^-[vR]$/.test(node.operator) && !/^\w+$/.test(node.operand.text))
        markUnreadable(shell, node.operand.text, "a variable's subscript can run commands");
      // Zsh evaluates the descriptor as arithmetic.
      if (node.operator === "-t") checkNumeric(shell, node.operand.text);
      break;
    case "TestBinary":
      for (const side of [node.left, node.right]) {
        operand(shell, side, FILE_COMPARISON.test(node.operator));
        if (/^-(eq|ne|lt|le|gt|ge)$/.test(node.operator)) checkNumeric(shell, side.text);
      }
      break;
    case "TestLogical":
      for (const each of node.operands) {
        const skipped = shell.scope;
        walkCondition(shell, each);
        shell.scope = joinScopes(skipped, shell.scope);
      }
      break;
    case "TestNot":
      walkCondition(shell, node.operand);
      break;
    case "TestGroup":
      walkCondition(shell, node.expression);
  }
}

function operand(shell: Shell, node: WordNode, isFile: boolean): void {
  const word = expandText(shell, node);
  if (isFile) recordPath(shell.recording, placeOf(shell), word, { access: "read" });
}
