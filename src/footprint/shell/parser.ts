// The only file that names the parser. It is pinned: a new version needs the differential tests run against it.
export type {
  Assignment,
  Command,
  For,
  HereDoc,
  If,
  ParameterExpansionPart,
  ParsedScript,
  Redirection,
  Select,
  SyntaxNode,
  TestExpression,
  Word as WordNode,
  WordPart,
} from "unbash";
export { forEachChild, parse } from "unbash";
