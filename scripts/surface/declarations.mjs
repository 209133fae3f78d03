// What the package's types let a user name or reach, as the compiler sees it in the built declarations.
import { SignatureKind, SymbolFlags } from "typescript/sync";

/** These only reshape a type, so their result is shown, and a field that one leaves out is not. */
const RESHAPING = new Set(["Omit", "Pick", "Partial", "Required", "Readonly", "Extract", "Exclude"]);

export const isOurs = (symbol) =>
  symbol.declarations.some(({ path }) => /\/dist\//.test(path) && !/node_modules\//.test(path));
const isNamed = (symbol) => symbol && symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class);
const isComputed = (type) => type.isConditionalType() || type.isIndexedAccessType();
const fits = (text) => text.length < 100 && !text.includes("\n");
const indented = (text) => text.replaceAll("\n", "\n  ");

/** As the union was written, where that names other unions. */
function membersOf(union) {
  const written = union.getOrigin()?.isUnionType() ? union.getOrigin() : union;
  return written.getTypes().flatMap((each) => (each.isUnionType() && !each.getAliasSymbol() ? membersOf(each) : each));
}

export class Declarations {
  /** For a type that is computed from its argument, what it comes to without one. */
  #defaults = new Map();
  /** Our own types that have been named, in the order of their first mention. */
  #named = new Set();
  #checker;

  constructor(checker) {
    this.#checker = checker;
  }

  /** An entry point's exports: each value with its type, and each type by its name. */
  exportsOf(sourceFile) {
    const checker = this.#checker;
    return checker.getExportsOfModule(checker.getSymbolAtLocation(sourceFile)).map((exported) => {
      const { name } = exported;
      const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const isValue = Boolean(symbol.flags & SymbolFlags.Value);
      if (symbol.flags & SymbolFlags.Type) this.#named.add(symbol);
      const type = isValue && checker.getTypeOfSymbol(symbol);
      return { name, isValue, text: type ? `${name}: ${this.#structure(type)}` : `type ${name}` };
    });
  }

  /** Every type of ours that the exports lead to, exported or not. */
  definitions() {
    const texts = [];
    // Printing one adds those that it names.
    for (const symbol of this.#named) {
      const declared = this.#checker.getDeclaredTypeOfSymbol(symbol);
      const type = isComputed(declared) ? this.#defaults.get(symbol) : declared;
      if (type) texts.push(`type ${this.#reference(type, symbol)} = ${this.#structure(type)}`);
    }
    return texts.sort();
  }

  #print(type) {
    const alias = type.getAliasSymbol();
    const symbol = alias && !RESHAPING.has(alias.name) ? alias : [type.getSymbol()].find(isNamed);
    if (!symbol || this.#checker.isArrayType(type)) return this.#structure(type);
    if (type.isUnionType() && type.getAliasTypeArguments().length === 0 && !this.#defaults.has(symbol)) {
      this.#defaults.set(symbol, type);
      // Its turn may have come and gone before this was known.
      if (isComputed(this.#checker.getDeclaredTypeOfSymbol(symbol))) this.#named.delete(symbol);
    }
    if (isOurs(symbol)) this.#named.add(symbol);
    return this.#reference(type, symbol);
  }

  #reference(type, { name }) {
    const isGeneric = !type.getAliasSymbol() && type.isTypeReference();
    const own = isGeneric && this.#checker.getTypeArguments(type).slice(0, type.getTarget().getTypeParameters().length);
    const given = own || type.getAliasTypeArguments();
    return given.length > 0 ? `${name}<${given.map((each) => this.#print(each)).join(", ")}>` : name;
  }

  #structure(type) {
    const checker = this.#checker;
    if (type.isUnionType()) return this.#union(type);
    if (checker.isArrayType(type)) return `Array<${this.#print(checker.getTypeArguments(type)[0])}>`;
    if (type.isIntersectionType())
      return type
        .getTypes()
        .map((each) => this.#print(each))
        .join(" & ");
    return type.isObjectType() && !checker.isTupleType(type) ? this.#object(type) : checker.typeToString(type);
  }

  #object(type) {
    const checker = this.#checker;
    const bases = type.isClassOrInterface() ? type.getBaseTypes().filter((base) => isNamed(base.getSymbol())) : [];
    const inherited = new Set(bases.flatMap((base) => checker.getPropertiesOfType(base)).map(({ id }) => id));
    const signatures = (kind) => checker.getSignaturesOfType(type, kind).map((each) => this.#signature(each));
    const constructors = signatures(SignatureKind.Construct).map((each) => `new ${each}`);
    const calls = [...signatures(SignatureKind.Call), ...constructors];
    const fields =
      constructors.length > 0 ? [] : checker.getPropertiesOfType(type).filter(({ id }) => !inherited.has(id));
    const members = [
      ...checker.getIndexInfosOfType(type).map(({ valueType }) => `[key]: ${this.#print(valueType)}`),
      ...fields.map((field) => this.#field(field)).sort(),
    ];
    if (calls.length === 1 && members.length === 0) return calls[0];
    const all = [...calls, ...members];
    const own = fits(all.join("; ")) ? `{ ${all.join("; ")} }` : `{\n  ${indented(all.join("\n"))}\n}`;
    return [...bases.map((base) => this.#print(base)), own].join(" & ");
  }

  #union(type, leftOut) {
    const texts = new Set(membersOf(type).map((each) => this.#print(each)));
    texts.delete(leftOut);
    if (texts.has("true") && texts.delete("false") && texts.delete("true")) texts.add("boolean");
    if (texts.size === 1) return [...texts][0];
    const sorted = [...texts].map((text) => (text.startsWith("(") ? `(${text})` : text)).sort();
    return fits(sorted.join(" | ")) ? sorted.join(" | ") : indented(`\n| ${sorted.join("\n| ")}`);
  }

  #signature(signature) {
    const parameters = signature.getParameters().map((parameter) => {
      const { questionToken } = parameter.valueDeclaration.resolve();
      // One that is taken apart where it is declared has no name.
      return this.#typed(parameter.name.replace(/^__\d+$/, "options"), parameter, questionToken);
    });
    return `(${parameters.join(", ")}) => ${this.#print(signature.getReturnType())}`;
  }

  #field(field) {
    // What a framework's own field holds is not ours to promise.
    if (field.declarations.length > 0 && !isOurs(field)) return field.name;
    return this.#typed(field.name, field, field.flags & SymbolFlags.Optional);
  }

  #typed(name, symbol, isOptional) {
    const type = this.#checker.getTypeOfSymbol(symbol);
    if (!isOptional) return `${name}: ${this.#print(type)}`;
    return `${name}?: ${type.isUnionType() && !type.getAliasSymbol() ? this.#union(type, "undefined") : this.#print(type)}`;
  }
}
