// The library's exports as they are declared, with their comments, and the types that they lead to.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { SymbolFlags } from "typescript/sync";
import { isOurs } from "../surface/declarations.mjs";
import { withEntryPoints } from "../surface/library.mjs";
import { code, fenced, linkTo, page } from "./markdown.mjs";

const DECLARED = SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Class | SymbolFlags.Variable;
const SEPARATOR = "\n// next\n";

const resolved = (checker, symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);

/** A variable's comment and keyword are on the statement around it. */
const statementsOf = (symbol) =>
  symbol.declarations
    .map((handle) => handle.resolve())
    .map((node) => (node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node));

function identifiersIn(node, found = []) {
  if (node.kind === SyntaxKind.Identifier) found.push(node);
  node.forEachChild((child) => void identifiersIn(child, found));
  return found;
}

/** Our own top-level declarations that this one names. */
function namedBy(checker, symbol) {
  return checker
    .getSymbolAtLocation(statementsOf(symbol).flatMap((node) => identifiersIn(node)))
    .flatMap((each) => (each ? resolved(checker, each) : []))
    .filter((each) => each.flags & DECLARED && !(each.flags & SymbolFlags.FunctionScopedVariable) && isOurs(each));
}

function textOf(symbol) {
  const written = statementsOf(symbol).map((node) => {
    const file = node.getSourceFile();
    return file.text.slice(node.getStart(file, true), node.getEnd());
  });
  return written.join("\n").replace(/^export /gm, "");
}

/** The compiler writes a union on one line, however long. */
function formatted(root, texts) {
  const options = { input: texts.join(SEPARATOR), cwd: root, encoding: "utf8" };
  const all = execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--stdin-file-path=types.d.ts"], options);
  return all.replace(/^declare /gm, "").split(SEPARATOR);
}

export function typesPage(root) {
  return withEntryPoints(root, (checker, entryPoints) => {
    const listed = new Set();
    const groups = entryPoints
      .filter(({ sourceFile }) => sourceFile)
      .map(({ name, sourceFile }) => {
        const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(sourceFile));
        const symbols = exported.map((each) => resolved(checker, each));
        const isValue = ({ flags }) => Number(Boolean(flags & SymbolFlags.Value));
        symbols.sort((a, b) => isValue(b) - isValue(a));
        const [own, shared] = [false, true].map((seen) => symbols.filter((each) => listed.has(each) === seen));
        for (const symbol of own) listed.add(symbol);
        const also = shared.length > 0 && `It also exports ${shared.map((each) => linkTo(each.name)).join(", ")}.`;
        return { heading: code(name), note: also, symbols: own };
      });
    const exportCount = listed.size;
    // The loop also visits what it adds.
    for (const symbol of listed) for (const named of namedBy(checker, symbol)) listed.add(named);
    groups.push({
      heading: "Types that are not exported",
      note: "The exports lead to these. Their fields are public, but their names may change.",
      symbols: [...listed].slice(exportCount).sort((a, b) => a.name.localeCompare(b.name, "en")),
    });
    const texts = formatted(
      root,
      groups.flatMap(({ symbols }) => symbols.map(textOf)),
    );
    return page(
      "Library reference",
      "Every subpath of the package, with what it exports. `holdpoint/policy.schema.json` and `holdpoint/package.json` can be imported too. An unknown or ill-typed option is refused with `invalid_input`, so that a misspelling cannot switch a safeguard off.",
      groups.map(({ heading, note, symbols }) => [
        `## ${heading}`,
        note,
        symbols.map(({ name }) => [`### ${name}`, fenced("ts", texts.shift())]),
      ]),
    );
  });
}
