import { afterFirst, filesOf, has, parseOptions } from "./options.js";
import { type Effect, explicit, known, type Program, reads } from "./reading.js";

const AWK = {
  permitted: "-F= -v= --field-separator= --assign=",
  runs: "-f=read -E=read --file=read -e= -i= -l= -W= --exec=read --source= --include= --load=",
  inOrder: true,
};

/** After one of these a slash opens a regular expression. Elsewhere it may divide, and awks disagree on when. */
const BEFORE_REGEX = "(,~!{};&|\n";
const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const REGEX = /\/(?:[^/\\[\n]|\\.|\[[^\]/\\[\n]{2,}\]|\[[^\]/\\[\n^]\])+\//y;

export const awk: Program = (args) => {
  const options = parseOptions(AWK, args);
  const inFile = has(options, "-f", "-E", "--file");
  const [program = ""] = inFile ? [] : options.operands;
  const operands = filesOf(inFile ? options.operands : afterFirst(options.operands));
  const files = operands.filter((word) => typeof word !== "string" || !/^[a-z_]\w*=/i.test(word));
  const effects = [...options.effects, ...files.map((file) => reads(file))];
  if (typeof program !== "string")
    return known([...effects, explicit(program)], "its program is only known when it runs");
  // Other flags write files, or take a value, and then another word is the program.
  if (options.unlisted) for (const word of args) effects.push(explicit(word));
  const code = withoutLiterals(program.replaceAll("\\\n", ""));
  const hidden = hiddenEffects(code);
  const leaks = /ENVIRON|SYMTAB|PROCINFO/.test(code.text) ? "its program reads the environment" : undefined;
  return known(
    [...effects, ...hidden],
    options.caution ?? leaks ?? (hidden.length > 0 ? "its program does more than print" : undefined),
  );
};

/** Empties strings and regular expressions. From the first slash or `#` that could be read two ways, it leaves all. */
function withoutLiterals(program: string): { text: string; certain: boolean } {
  let text = "";
  let previous = "\n";
  for (let at = 0; at < program.length; ) {
    const character = program[at] as string;
    const literal =
      character === '"' ? STRING : character === "/" && BEFORE_REGEX.includes(previous) ? REGEX : undefined;
    if (literal) literal.lastIndex = at;
    const length = literal?.exec(program)?.[0].length;
    if (length === undefined && '"/#'.includes(character)) return { text: text + program.slice(at), certain: false };
    text += length === undefined ? character : '""';
    at += length ?? 1;
    if (character !== " " && character !== "\t") previous = length === undefined ? character : '"';
  }
  return { text, certain: true };
}

function hiddenEffects({ text, certain }: { text: string; certain: boolean }): Effect[] {
  const statements = certain ? text.split(/[;}]/) : [text];
  const printed = statements.map((statement) =>
    statement.slice(statement.includes("print") ? statement.indexOf("print") : statement.length),
  );
  const effects: Effect[] = [];
  if (/system|@/.test(text) || (/print|getline/.test(text) && text.replaceAll("||", "").includes("|")))
    effects.push({ kind: "unreadable", cause: "its awk program may run a command" });
  if (printed.some((rest) => rest.includes(">")))
    effects.push({ kind: "unreadable", cause: "its awk program may write a file", access: "write" });
  if (text.includes("ARGV") || (text.includes("getline") && text.includes("<")))
    effects.push({ kind: "unreadable", cause: "its awk program may read another file", access: "read" });
  return effects;
}
