// The policy files that `holdpoint init --preset` writes.

export const PRESETS = {
  coding: `# Holdpoint's policy for a coding agent. Order means nothing: deny > require > ask > allow > the mode.
# Installing, publishing, losing work, secret files and unknown programs all ask.

mode: edit # reads and writes in the workspace pass
workspace: [/tmp, /var/folders] # temporary files count as part of it

allow:
  - Does(query) # gh pr view, git fetch, kubectl get pods
  - Does(record) # git add, git commit, git switch -c
  - Shell(chmod +x *)
  - WebSearch
  # Tests, linters and builds run whatever the agent wrote, with all of your rights. If that is too much trust,
  # remove these four lines, or run the agent in a sandbox.
  - Does(build)
  - Shell(go mod tidy) # downloads what the code imports
  - Shell(xargs wc *) # on whichever files it is given
  - Shell(xargs grep -l *)
  # Downloads, never uploads: your development server, and the sites that gh and npm view read.
  - Fetch(localhost)
  - Fetch(127.0.0.1)
  - Fetch(github.com)
  - Fetch(api.github.com)
  - Fetch(raw.githubusercontent.com)
  - Fetch(registry.npmjs.org)
  # The source of dependencies and toolchains.
  - Read(~/go/pkg/mod/**)
  - Read(/{usr/local,usr/lib,opt/homebrew/Cellar,opt/homebrew/opt}/go/**)
  - Read(/{usr,usr/local,opt/homebrew}/lib/node_modules/**)
  - Read(~/.cargo/registry/**)
  - Read(~/.rustup/toolchains/**)
  - Read(~/{.m2/repository,.gradle/caches/modules-2}/**)
  - Read(~/{.bun/install/cache,.cache/uv,.cache/pypoetry/virtualenvs,.pyenv/versions}/**)
  - Read(~/.local/share/{mise/installs,uv/python,pnpm/store}/**)

# Your project's own commands, by what they do.
kinds:
  build:
    # - ./scripts/check.sh *
`,
  guard: `# Holdpoint's policy: everything passes, except what is known to lose work or to print a credential.
# This catches mistakes. It does not stop a script or an unknown program from doing the same.

mode: open

ask:
  - Does(destroy) # git reset --hard, git push --force, rm -r, DROP TABLE
  - Does(reveal) # gh auth token, cat .env

# Your project's own commands, by what they do.
kinds:
  destroy:
    # - ./scripts/reset-db.sh *
`,
};
