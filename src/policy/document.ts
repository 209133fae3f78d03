import { describeError, HoldpointError } from "../core/errors.js";
import type { PolicySource } from "../core/policy.js";
import { clip, visible } from "../text/visible.js";

export type Path = readonly (string | number)[];

/** A policy's text as plain data, with the way back to its lines. */
export interface Document {
  value: unknown;
  lineOf(path: Path): number | undefined;
}

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?<=^|[\s,[\]{}"\d])(?:\/\/[^\n]*|\/\*[\s\S]*?\*\/)|\t/g;

const HINTS: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces",
  DUPLICATE_KEY: "Join the two into one",
  MULTIPLE_DOCS: "Remove the --- and join the two parts",
  TAG_RESOLVE_FAILED: "Put text that starts with ! in quotes",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put text that holds ": " in quotes',
  MULTILINE_IMPLICIT_KEY: 'Check that each key has a ":" and a plain space after it',
  MISSING_CHAR: "Check the brackets, quotes and commas",
};

export function policyError({ file }: PolicySource, line: number | undefined, message: string): HoldpointError {
  const place = `${file ?? "policy"}${line === undefined ? "" : `:${line}`}`;
  const sentence = visible(clip(message, 600)) + (/[.?]$/.test(message) ? "" : ".");
  return new HoldpointError("invalid_policy", `${place}: ${sentence}`, { details: { file, line } });
}

/** JSON as editors allow it: comments and tabs become spaces, and every line stays where it was. */
export function withoutComments(json: string): string {
  return json.replace(STRING_OR_COMMENT, (match) => (/^["']/.test(match) ? match : match.replace(/[^\n]/g, " ")));
}

/** With `holdsSecrets`, no error quotes the text. */
export async function readDocument(source: PolicySource, { holdsSecrets = false } = {}): Promise<Document> {
  const text = source.text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  // A policy given as an object has no lines to report, and need not wait for the YAML parser to load.
  const object = source.file === undefined ? parseJson(text) : undefined;
  if (object) return { value: object, lineOf: () => undefined };

  const yaml = await import("yaml");
  const lines = new yaml.LineCounter();
  const isJson = /^\s*(\/[/*]|\{\s*("|\/[/*]|\}))/.test(text);
  const document = yaml.parseDocument(isJson ? withoutComments(text) : text, {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
  });
  const refuse = (offset: number, message: string): never => {
    throw policyError(source, lines.linePos(offset).line, message);
  };
  const fence = text.search(/^```/m);
  if (fence >= 0 && document.errors.length > 0) refuse(fence, "this is a Markdown code fence. Remove the ``` lines");
  const [fault] = [...document.errors, ...document.warnings];
  if (fault && holdsSecrets) refuse(fault.pos[0], `this is not valid YAML. ${HINTS[fault.code] ?? HINTS.MISSING_CHAR}`);
  if (fault) refuse(fault.pos[0], [fault.message.split(/[;\n]/)[0], HINTS[fault.code]].filter(Boolean).join(". "));
  yaml.visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document))
        refuse(
          alias.range?.[0] ?? 0,
          `*${holdsSecrets ? "…" : alias.source} is read as a YAML alias. Put it in quotes`,
        );
    },
    Node(_, node) {
      // `when: ! has(x)` would lose its `!`, and mean the opposite.
      if (node.tag === "!") refuse(node.range?.[0] ?? 0, `a lone ! is a YAML tag. ${HINTS.TAG_RESOLVE_FAILED}`);
    },
  });

  function lineOf(path: Path): number | undefined {
    let node: unknown = document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = yaml.isMap(node)
        ? node.items.find(({ key }) => yaml.isScalar(key) && String(key.value) === step)
        : undefined;
      const item = yaml.isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
      const marker = pair?.key ?? item;
      if (!yaml.isNode(marker)) continue;
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : item;
    }
    return lines.linePos(offset).line;
  }

  try {
    return { value: document.toJS(), lineOf };
  } catch (error) {
    return refuse(0, describeError(error));
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
