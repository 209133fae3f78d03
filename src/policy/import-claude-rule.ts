import { describeError } from "../core/errors.js";
import { argumentRule, needsTextRule, redirectTarget, textRule, wordPatterns } from "./import-claude-command.js";
import type { RuleDocument } from "./policy.js";
import { parseRuleText } from "./rule.js";

export type ClaudeList = "allow" | "ask" | "deny";

export interface ImportedRule {
  list: ClaudeList;
  rules: (string | RuleDocument)[];
  /** What became of it, if that is not simply the same rule. */
  note?: string;
}

type Rules = Omit<ImportedRule, "list">;

const EDITING_TOOLS = ["Edit", "MultiEdit", "NotebookEdit", "Write"];
const READING_TOOLS = ["Glob", "Grep", "Read"];
const FILE_TOOLS = [...READING_TOOLS, ...EDITING_TOOLS];
const WINDOWS_PATH = /^([a-z]:[\\/]|\\\\)/i;

/** One of Claude Code's rules as ours. `project` is what its paths that start with one `/` are relative to. */
export function importRule(text: string, list: ClaudeList, project: string): ImportedRule {
  // A stricter rule that lacks its closing bracket still says what its author wants stopped.
  const closed = list !== "allow" && /^[^(]+\(.*[^)]$/s.test(text.trim()) ? `${text.trim()})` : text.trim();
  const [, name = "", inner] = /^([^(]*)(?:\((.*)\))?$/s.exec(closed) ?? [];
  const [tool, content] = [name.trim(), inner?.replace(/\\([\\()])/g, "$1").trim()];
  try {
    const whole = content === undefined || (content === "*" && !["Read", ...EDITING_TOOLS].includes(tool));
    const imported = whole ? wholeTool(tool, list) : scoped(tool, content, list, project);
    for (const rule of imported.rules) {
      const written = typeof rule === "string" ? rule : rule.rule;
      if (written !== undefined) parseRuleText(written, list, { text: "" });
    }
    return { list, ...imported };
  } catch (error) {
    const [cause = ""] = describeError(error)
      .replace(/^Shell\(.*\) (has|would) /s, "it $1 ")
      .split(". ");
    return list === "allow" ? leftOut(list, cause) : substitute(tool || text.trim(), content ?? "", list, cause);
  }
}

function leftOut(list: ClaudeList, cause: string): ImportedRule {
  return { list, rules: [], note: `left out: ${cause}` };
}

/** For a stricter rule that has no equal: the narrowest rule that surely covers it. */
function substitute(tool: string, content: string, list: ClaudeList, cause: string): ImportedRule {
  if (tool === "Bash" && content !== "")
    return { list, rules: [textRule(content)], note: `became a condition on the command's text, since ${cause}` };
  const nearest = FILE_TOOLS.includes(tool) ? `${kindOf(tool)}(**)` : /^[\w*-]+/.exec(tool)?.[0];
  if (!nearest) return leftOut(list, "it names no tool");
  return { list: "ask", rules: [nearest], note: `cannot be carried over (${cause}), so ${nearest} asks in its place` };
}

function kindOf(tool: string): "Read" | "Write" {
  return READING_TOOLS.includes(tool) ? "Read" : "Write";
}

function wholeTool(tool: string, list: ClaudeList): Rules {
  if (list === "allow" && tool.includes("*") && !/^mcp__[^*]+__/.test(tool))
    throw new Error("it names no one tool or server");
  if (/^mcp__(?!.*(__|\*))/.test(tool)) return { rules: [`${tool}__*`] };
  if (list === "allow") return { rules: [tool] };
  return { rules: tool === "Edit" ? EDITING_TOOLS : tool === "Read" ? READING_TOOLS : [tool] };
}

function scoped(tool: string, content: string, list: ClaudeList, project: string): Rules {
  if (tool === "Bash") return list === "allow" ? { rules: shellRules(content, false) } : stricterCommand(content);
  if (tool === "WebFetch") {
    if (!content.startsWith("domain:")) throw new Error("it does not start with domain:");
    const rule = `Fetch(${content.slice("domain:".length).trim()})`;
    // Without `tool`, it would also allow curl and wget.
    return { rules: [list === "allow" ? { rule, tool } : rule] };
  }
  if (!FILE_TOOLS.includes(tool)) throw new Error(`there is no rule for what ${tool || "it"} is given`);
  const kind = kindOf(tool);
  if (WINDOWS_PATH.test(content)) return leftOut(list, "it is a Windows path");
  if (list !== "allow") return stricterPath(kind, content, project);
  if (tool !== "Read" && tool !== "Edit")
    throw new Error(`Claude Code never consults ${tool}(…), only ${kind === "Read" ? "Read" : "Edit"}(…)`);
  const path = pathPattern(content, project).replace(/(?<!\\)[{}]/g, "\\$&");
  return { rules: [{ rule: `${kind}(${path})`, tool: kind === "Read" ? READING_TOOLS : EDITING_TOOLS }] };
}

function shellRules(content: string, stricter: boolean): string[] {
  return wordPatterns(content, stricter).map((pattern) => `Shell(${pattern})`);
}

function stricterCommand(content: string): Rules {
  const byArgument = argumentRule(content);
  if (byArgument) return { rules: [byArgument] };
  const target = redirectTarget(content);
  if (target) return { rules: [`Write(${target})`], note: `is a redirect, so it became Write(${target})` };
  const rules = shellRules(content, true);
  if (!needsTextRule(content)) return { rules };
  const note = "may match inside quotes or a heredoc, so it also became a condition on the command's text";
  return { rules: [...rules, textRule(content)], note };
}

/** What its author meant counts too: one `/` is often taken for the root, and stray spaces match nothing. */
function stricterPath(kind: string, content: string, project: string): Rules {
  if (content.startsWith("!"))
    return {
      rules: [],
      note: `left out: it is an exception. Add except: ${content.slice(1)} to the rule that it narrows`,
    };
  const path = content
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^\$(HOME\b|\{HOME\})/, "~")
    .replace(/^\$(PWD\b|\{PWD\})/, ".")
    .replace(/\\(?=[\w.]|\*\*)/g, "/")
    .replace(/[@+!?*]\([^()/]*\|[^()/]*\)/g, "*");
  const meant = [
    pathPattern(path, project),
    pathPattern(path.replace(/\s+/g, ""), project),
    ...(/^\/[^/]/.test(path) ? [path] : []),
  ];
  const rules = [...new Set(meant)].map((each) => `${kind}(${each})`);
  if (rules.length === 1 && path === content) return { rules };
  return { rules, note: `could be read in more than one way, so it became ${rules.join(" and ")}` };
}

function pathPattern(path: string, project: string): string {
  return path.startsWith("//") ? path.slice(1) : path.startsWith("/") ? project + path : path;
}
