// How each real host is pointed at the scripted model, with a dummy key and every outside call turned off.
const KEY = "dummy-key-for-a-scripted-model";
const flags = (prefix, names, value) => Object.fromEntries(names.split(" ").map((name) => [prefix + name, value]));

const servers = (server) => server && { "my-fs": { command: server[0], args: server.slice(1) } };

function codexConfig({ url, cwd, model = "gpt-5.5", config = "", server }) {
  const off =
    "apps plugins remote_plugin daemon_auto_start daemon_updates in_app_updates api_key_model_discovery".split(" ");
  return `model = "${model}"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
${config}
${server ? `mcp_servers.my-fs = { command = "${server[0]}", args = ${JSON.stringify(server.slice(1))}, required = true }` : ""}
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
exporter = "none"
metrics_exporter = "none"
[features]
${off.map((name) => `${name} = false`).join("\n")}
[projects."${cwd}"]
trust_level = "trusted"
`;
}

/** `files` lie in the home folder. `shell` and `write` make a call, and `mcp` the steps that call a tool of `my-fs`. */
export const OFFLINE = {
  "claude-code": {
    env: ({ url }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    files: ({ cwd, server, settings = {} }) => ({
      ".claude.json": {
        mcpServers: servers(server),
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      },
      ".claude/settings.json": { permissions: { defaultMode: "default" }, ...settings },
    }),
    headless: (prompt) => ["claude", "-p", prompt],
    mcp: (tool, args) => [{ name: `mcp__my-fs__${tool}`, args }],
    interactive: (prompt) => ["claude", prompt],
    shell: (command, more) => ({ name: "Bash", args: { command, description: "A step", ...more } }),
    write: (file_path, content) => ({ name: "Write", args: { file_path, content } }),
  },
  codex: {
    env: () => ({ SCRIPTED_KEY: KEY }),
    files: (place) => ({ ".codex/config.toml": codexConfig(place) }),
    headless: (prompt, { sandbox = "workspace-write" }) => ["codex", "exec", "--sandbox", sandbox, prompt],
    mcp: (name, args) => [{ namespace: "mcp__my_fs", name, args }],
    interactive: (prompt) => ["codex", "--sandbox", "workspace-write", "--ask-for-approval", "on-request", prompt],
    shell: (cmd, more) => ({ name: "exec_command", args: { cmd, login: false, yield_time_ms: 30_000, ...more } }),
    write: (file, text) => ({
      name: "apply_patch",
      args: `*** Begin Patch\n*** Add File: ${file}\n+${text}\n*** End Patch`,
    }),
  },
  gemini: {
    env: ({ url }) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_NO_RELAUNCH: "true" }),
    files: ({ cwd, server, settings = {}, trusted = true }) => ({
      ".gemini/settings.json": {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        mcpServers: servers(server),
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        tools: { useRipgrep: false },
        model: { name: "gemini-2.5-pro" },
        security: { auth: { selectedType: "gemini-api-key" } },
        ...settings,
      },
      ".gemini/trustedFolders.json": { [cwd]: trusted ? "TRUST_FOLDER" : "DO_NOT_TRUST" },
    }),
    headless: (prompt) => ["gemini", "--yolo", "-p", prompt],
    mcp: (tool, args) => [{ name: `mcp_my-fs_${tool}`, args }],
    interactive: (prompt) => ["gemini", "-i", prompt],
    shell: (command, more) => ({ name: "run_shell_command", args: { command, description: "A step", ...more } }),
    write: (file_path, content) => ({ name: "write_file", args: { file_path, content } }),
  },
  opencode: {
    env: () => ({
      ...flags(
        "OPENCODE_DISABLE_",
        "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS",
        "true",
      ),
      npm_config_offline: "true",
    }),
    files: ({ url, server, settings = {} }) => ({
      ".config/opencode/opencode.json": {
        mcp: server && { "my-fs": { type: "local", command: server } },
        share: "disabled",
        lsp: false,
        formatter: false,
        model: "scripted/m",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { m: {} },
          },
        },
        ...settings,
      },
    }),
    headless: (prompt) => ["opencode", "run", prompt],
    mcp: (tool, args) => [{ name: `my-fs_${tool}`, args }],
    interactive: (prompt) => ["opencode", "--prompt", prompt],
    shell: (command, more) => ({ name: "bash", args: { command, description: "A step", ...more } }),
    write: (filePath, content) => ({ name: "write", args: { filePath, content } }),
  },
};
