const platform = `linux-${process.arch}`;

/** The makers' packages. `file` is the program, beneath node_modules. docs/hooks.md names these versions. */
export const PINNED = {
  "claude-code": {
    name: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: "claude",
    file: `@anthropic-ai/claude-code-${platform}/claude`,
  },
  codex: { name: "@openai/codex", version: "0.177.3", program: "codex", file: "@openai/codex/bin/codex.js" },
  gemini: {
    name: "@google/gemini-cli",
    version: "0.72.0",
    program: "gemini",
    file: "@google/gemini-cli/bundle/gemini.js",
  },
  opencode: { name: "opencode-ai", version: "1.19.5", program: "opencode", file: `opencode-${platform}/bin/opencode` },
};
