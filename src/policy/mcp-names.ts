// Each host spells an MCP server's tool in its own way, and a stricter rule must hold in all of them.
import { ANY_RUN, type Wildcard } from "../footprint/wildcard.js";
import type { Rule } from "./rule.js";

interface McpTool {
  server: string;
  tool: string;
}

type Token = Wildcard[number];

/** Hosts replace the characters that their model's API refuses, and each keeps a different set. */
const PUNCTUATION: Token = {
  negated: true,
  ranges: [
    ["0", "9"],
    ["A", "Z"],
    ["a", "z"],
  ],
};
const HEX_DIGIT: Token = {
  negated: false,
  ranges: [
    ["0", "9"],
    ["a", "f"],
  ],
};
/** Codex adds this to a name that collides with another, or that it has cut short. */
const HASH: Wildcard = ["_", ...Array<Token>(12).fill(HEX_DIGIT)];
const LONGEST_UNCUT = 62;
const KEPT_OF_CUT = 48;

/** The rule with every host's spelling of its MCP tools, and any further rule that this takes. An allow stays as written. */
export function inEveryHost(rule: Rule): Rule[] {
  const named = rule.level === "allow" ? [] : (rule.tools ?? []).flatMap(readingsOf);
  if (named.length === 0) return [rule];
  const rules: Rule[] = [{ ...rule, tools: [...(rule.tools ?? []), ...named.flatMap(spellingsOf)] }];
  if (named.some(isWholeServer)) {
    const reason = "This host does not say which MCP server a tool is from, so it might meet this rule.";
    rules.push({ ...rule, level: rule.level === "deny" ? "ask" : rule.level, reason, tools: [[..."MCP:", ANY_RUN]] });
  }
  return rules;
}

function isWholeServer({ server, tool }: McpTool): boolean {
  return tool === "*" && server !== "*";
}

function readingsOf(wildcard: Wildcard): McpTool[] {
  const name = wildcard.map((token) => (typeof token === "string" ? token : "*")).join("");
  if (name.startsWith("MCP:")) return [{ server: "*", tool: name.slice("MCP:".length) }];
  if (name.startsWith("mcp__")) {
    const [server = "", ...tool] = name.slice("mcp__".length).split("__");
    return [{ server, tool: tool.join("__") || "*" }];
  }
  // In Gemini CLI's `mcp_server_tool`, any underscore may be the one between the two.
  const words = name.startsWith("mcp_") ? name.split("_").slice(1) : [];
  return words
    .slice(1)
    .map((_, at) => ({ server: words.slice(0, at + 1).join("_"), tool: words.slice(at + 1).join("_") }));
}

function spellingsOf(named: McpTool): Wildcard[] {
  const [server, tool] = [loosely(named.server), loosely(named.tool)];
  const plain = [..."mcp__", ...server, ..."__", ...tool];
  const spellings: Wildcard[] = [
    plain,
    [...plain, ...HASH],
    [..."mcp__", ...server, ...HASH, ..."__", ...tool],
    // Claude Code's, for a server that a plugin brings.
    [..."mcp__plugin_", ANY_RUN, "_", ...server, ..."__", ...tool],
  ];
  // Gemini CLI's. With a wildcard for the server it would match the other hosts' names in the wrong place.
  if (!named.server.startsWith("*")) spellings.push([..."mcp_", ...server, "_", ...tool]);
  if (plain.length > LONGEST_UNCUT) spellings.push([...plain.slice(0, KEPT_OF_CUT), ANY_RUN, ...HASH]);
  // Cursor's, which leaves the server out.
  if (!isWholeServer(named)) spellings.push([..."MCP:", ...tool]);
  return spellings;
}

function loosely(name: string): Wildcard {
  return [...name].map((character) =>
    character === "*" ? ANY_RUN : /[a-z\d]/i.test(character) ? character : PUNCTUATION,
  );
}
