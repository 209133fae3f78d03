import { isScratchVariable, isSetByShell } from "../variables.js";
import { forEachChild, type SyntaxNode } from "./parser.js";
import { isNumber, NUMBER, withoutVariables, withVariable } from "./scope.js";
import { inSubshell, markUnreadable, nested, type Shell } from "./shell.js";

const CAUSE = "arithmetic on text that is not known to be a number can run commands";
const NAME = /^\$?([a-z_]\w*)$|^\$\{([a-z_]\w*)\}$/i;
const CONSTANT = /^(\d[\w#]*|\$[?#$]|\$\{#\w+(\[[@*]\])?\}|\$?(RANDOM|SECONDS|LINENO)|)$/;

/**
 * Bash evaluates a variable's text as arithmetic in its turn, and `a[$(cmd)]` there runs `cmd`. So only
 * numbers, and variables known to hold them, can be read.
 */
export function evaluateArithmetic(shell: Shell, expression: SyntaxNode | undefined, text = "(( … ))"): void {
  if (!expression) {
    if (/[a-z$`]/i.test(text)) markUnreadable(shell, text, CAUSE);
    return;
  }
  if (isNumeric(shell, expression, true)) return;
  markUnreadable(shell, text, CAUSE);
  walkSubstitutions(shell, expression);
  shell.scope = withoutVariables(shell.scope);
}

/** The same for a subscript, an offset or an operand of `-eq`, which the parser leaves as text. */
export function checkNumeric(shell: Shell, text: string): void {
  const terms = text.replace(/^"(.*)"$/s, "$1").split(/[\s()*/%]+|(?<![+-])[+-](?![+-])/);
  if (text === "@" || terms.every((term) => isNumericTerm(shell, term))) return;
  markUnreadable(shell, text, CAUSE);
  shell.scope = withoutVariables(shell.scope);
}

function isNumericTerm({ scope }: Shell, term: string): boolean {
  const [, bare, braced] = NAME.exec(term) ?? [];
  return CONSTANT.test(term) || isNumber(scope.variables.get(bare ?? braced ?? ""));
}

/** `certain`: this part of the expression is always evaluated. */
function isNumeric(shell: Shell, node: SyntaxNode, certain: boolean): boolean {
  switch (node.type) {
    case "ArithmeticWord":
      return isNumericTerm(shell, node.value);
    case "ArithmeticGroup":
      return isNumeric(shell, node.expression, certain);
    case "ArithmeticUnary":
      return isNumeric(shell, node.operand, certain) && (!/\+\+|--/.test(node.operator) || store(shell, node.operand));
    case "ArithmeticTernary":
      return [node.test, node.consequent, node.alternate].every((each) => isNumeric(shell, each, false));
    case "ArithmeticBinary": {
      const { operator, left, right } = node;
      if (operator === "=" && certain && right.type === "ArithmeticWord" && /^(0|[1-9]\d*)$/.test(right.value))
        return store(shell, left);
      const numeric = isNumeric(shell, left, certain) && isNumeric(shell, right, false);
      return numeric && (!/^([-+*/%&|^]|<<|>>)?=$/.test(operator) || store(shell, left));
    }
    default:
      return false;
  }
}

function store(shell: Shell, target: SyntaxNode): boolean {
  if (target.type !== "ArithmeticWord" || !isScratchVariable(target.value) || isSetByShell(target.value)) return false;
  if (!shell.scope.variables.has(target.value)) shell.assigned.integers.add(target.value);
  shell.scope = withVariable(shell.scope, target.value, NUMBER);
  return true;
}

/** Names the commands inside something that is already marked as unreadable. */
export function walkSubstitutions(shell: Shell, node: SyntaxNode): void {
  if (node.type === "Script") nested(shell, () => inSubshell(shell, () => shell.walk(node)));
  else forEachChild(node, (child) => walkSubstitutions(shell, child));
}
