import { describeError } from "../core/errors.js";
import type { RuleDocument } from "./policy.js";
import { parseRuleText } from "./rule.js";

export type ClaudeList = "allow" | "ask" | "deny";

export interface Carried {
  list: ClaudeList;
  rules: (string | RuleDocument)[];
  /** What became of it, if that is not simply the same rule. */
  note?: string;
}

const EDITING_TOOLS = ["Edit", "MultiEdit", "NotebookEdit", "Write"];
const READING_TOOLS = ["Glob", "Grep", "Read"];
const KEYWORD = /^(if|then|elif|else|fi|for|while|until|do|done|case|esac|function|[!{}#]|\[\[)(\s|$)/;

/** One of Claude Code's rules as ours. `project` is what its paths that start with one `/` are relative to. */
export function carryRule(text: string, list: ClaudeList, project: string): Carried {
  const [, tool = "", inner] = /^([^(]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  const content = inner?.replace(/\\([\\()])/g, "$1").trim();
  try {
    const whole = content === undefined || (content === "*" && !["Read", ...EDITING_TOOLS].includes(tool));
    const carried = whole ? wholeTool(tool.trim(), list) : scoped(tool.trim(), content, list, project);
    for (const rule of carried.rules)
      parseRuleText(typeof rule === "string" ? rule : (rule.rule ?? ""), list, { text: "" });
    return { list, ...carried };
  } catch (error) {
    const cause = describeError(error)
      .replace(/^Shell\(.*\) (has|would) /s, "it $1 ")
      .split(". ")[0];
    if (list === "allow") return { list, rules: [], note: `left out: ${cause}` };
    const nearest = nearestRule(tool.trim() || text, content ?? "");
    return {
      list: "ask",
      rules: [nearest],
      note: `cannot be carried over (${cause}), so ${nearest} asks in its place`,
    };
  }
}

type Rules = Omit<Carried, "list">;

function wholeTool(tool: string, list: ClaudeList): Rules {
  if (list === "allow" && tool.includes("*") && !/^mcp__[^*]+__/.test(tool))
    throw new Error("it names no one tool or server");
  if (/^mcp__(?!.*(__|\*))/.test(tool)) return { rules: [`${tool}__*`] };
  if (list === "allow") return { rules: [tool] };
  return { rules: tool === "Edit" ? EDITING_TOOLS : tool === "Read" ? READING_TOOLS : [tool] };
}

function scoped(tool: string, content: string, list: ClaudeList, project: string): Rules {
  if (tool === "Bash") return { rules: commandPatterns(content, list).map((pattern) => `Shell(${pattern})`) };
  if (tool === "WebFetch") {
    if (!content.startsWith("domain:")) throw new Error("it does not start with domain:");
    const rule = `Fetch(${content.slice("domain:".length).trim()})`;
    // Without `tool`, it would also allow curl and wget.
    return { rules: [list === "allow" ? { rule, tool } : rule] };
  }
  if (tool !== "Read" && !EDITING_TOOLS.includes(tool))
    throw new Error(`there is no rule for what ${tool || "it"} is given`);
  const kind = tool === "Read" ? "Read" : "Write";
  if (list === "allow") {
    if (tool !== "Read" && tool !== "Edit") throw new Error(`Claude Code never consults ${tool}(…), only Edit(…)`);
    const path = pathPattern(content, project).replace(/(?<!\\)[{}]/g, "\\$&");
    return { rules: [{ rule: `${kind}(${path})`, tool: kind === "Read" ? READING_TOOLS : EDITING_TOOLS }] };
  }
  // What its author meant counts too: one `/` is often taken for the root, and stray spaces match nothing.
  const meant = [
    pathPattern(content, project),
    pathPattern(content.replace(/\s+/g, ""), project),
    ...(/^\/[^/]/.test(content) ? [content] : []),
  ];
  const rules = [...new Set(meant)].map((path) => `${kind}(${path})`);
  return rules.length > 1
    ? { rules, note: `could be read in more than one way, so it became ${rules.join(" and ")}` }
    : { rules };
}

function pathPattern(path: string, project: string): string {
  if (/^[a-z]:[\\/]/i.test(path)) throw new Error("it is a Windows path");
  return path.startsWith("//") ? path.slice(1) : path.startsWith("/") ? project + path : path;
}

function commandPatterns(content: string, list: ClaudeList): string[] {
  if (KEYWORD.test(content)) throw new Error("it is a piece of a larger command");
  if (content.includes("\n")) throw new Error("it has several lines");
  if (list === "allow" && content.includes("$"))
    throw new Error("what it allows depends on a variable or a substitution");
  const prefixed = content.endsWith(":*") ? `${content.slice(0, -2).trim()} *` : content;
  if (list === "allow" && /^\s*\*/.test(prefixed)) throw new Error("it names no program");
  // Claude Code's `*` runs across spaces, and ours stays inside its word.
  const pattern = /[^\s\\]\*$/.test(prefixed) ? `${prefixed} *` : prefixed;
  if (list === "allow") return [pattern];
  const spread = pattern.replace(/\*(?=[^\s*])/g, "* * *");
  return [...new Set([pattern, spread])];
}

/** The narrowest rule that surely covers one that cannot be carried over. */
function nearestRule(tool: string, content: string): string {
  const program = /^[\w./-]+(?=\s|:\*|$)/.exec(content)?.[0];
  if (tool === "Bash" && program && !KEYWORD.test(content)) return `Shell(${program} *)`;
  if (tool === "Read") return "Read(**)";
  if (EDITING_TOOLS.includes(tool)) return "Write(**)";
  return /^[\w*-]+/.exec(tool)?.[0] ?? "*";
}
