// Git's commands that change something. Those that only read are in `programs/git.ts`, which follows their paths.
import {
  anyMatches,
  type Call,
  destroy,
  destroyRemote,
  type Forms,
  group,
  inspect,
  install,
  publish,
  query,
  record,
  reveal,
  unclassified,
  valueMatches,
} from "../form.js";

const DISCARDS = "discards uncommitted changes";
/** A remote that the repository has set up, or a ref. A URL or a path is neither. */
const REMOTE_OR_REF = /^(?!.*\.\.)\w[\w./*-]*$/;
const MERGING = `-n -q|--quiet -v|--verbose --stat --no-stat --ff --no-ff --ff-only --squash --commit --no-commit --no-edit
  --autostash --signoff --allow-unrelated-histories -X|--strategy-option=text`;
const FETCHING = `-q|--quiet -v|--verbose -t|--tags --no-tags -p|--prune --all --depth= --deepen= --unshallow --dry-run
  --progress -j|--jobs?`;
const SWITCHING = `-q|--quiet -d|--detach -t|--track? --no-track --guess --no-guess --orphan=text --recurse-submodules?
  --no-recurse-submodules -f|--force`;
const LISTING = `-l|--list -i|--ignore-case --contains?text --no-contains?text --merged?text --no-merged?text --points-at=text
  --sort=text --format=text --color? --no-color --column?`;
const STASHING = {
  flags: "-u|--include-untracked -k|--keep-index --no-keep-index -S|--staged -m|--message=text -q|--quiet",
};
/** Settings that can hold a token, in a URL or a header, or that print a helper's command line. */
const SECRET_SETTING =
  /^(?!(user|core|init|branch|pull|push|fetch|merge|rebase|commit|tag|diff|color|gpg|extensions|worktree|rerere|status|log)\.[\w./-]+$|remote\.[\w-]+\.(url|fetch)$)/i;

function lists({ operands, has }: Call): boolean {
  return operands.length === 0 || has("-l --contains --no-contains --merged --no-merged");
}

/** `git checkout X` restores X if it is a path. A name that ends like a file's is taken for one, wherever it is. */
function restoresPaths({ operands, afterDashes, has, exists }: Call): boolean | undefined {
  const names = operands.filter((word) => typeof word !== "string" || !word.startsWith("-"));
  if (afterDashes.length > 0 || names.length > 1 || has("-p --ours --theirs --pathspec-from-file")) return true;
  const [name] = names;
  if (name === undefined || has("-b -B --orphan")) return false;
  return anyMatches([name], /^[.:/]|[*?[\\]|\/$|(?!\.x$)\.[a-z]\w*$|[a-z]file$/i) || exists(name);
}

export const GIT: Forms = {
  git: {
    before: "-C=enter -P|--no-pager --no-optional-locks --literal-pathspecs",
    variables: /^GIT_(EDITOR=(true|:)|(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)=.*|MERGE_AUTOEDIT=no)$/,
    commands: () => ({
      "add|stage": record("stages changes", {
        flags: "-A|--all -u|--update -N|--intent-to-add -n|--dry-run -v|--verbose --renormalize --chmod= -f|--force",
        operands: "read",
        // Ignored files are often secrets, and a folder does not name them.
        cases: [
          [
            ({ has, operands }) => has("-f") && (has("-A") || anyMatches(operands, /^(?!.*\w\.\w+$)|[*?:[]/)),
            unclassified,
          ],
        ],
      }),
      commit: record("commits to the local history", {
        flags: `-m|--message=text -F|--file=read -a|--all -q|--quiet -v|--verbose -s|--signoff -n|--no-verify -o|--only
          -i|--include -S|--gpg-sign?text --no-gpg-sign -C|--reuse-message=text --amend --no-edit --allow-empty --fixup=text
          --squash=text --author=text --date=text --trailer=text --reset-author --cleanup= --dry-run`,
        operands: "read",
      }),
      switch: record("switches branch", {
        flags: `${SWITCHING} -f|--force|--discard-changes -c|--create=text -C|--force-create=text`,
        operands: "text",
        cases: [
          ["-f", destroy(DISCARDS, { changesUnnamed: true })],
          ["-C", unclassified],
        ],
      }),
      checkout: record("switches branch", {
        flags: `${SWITCHING} -b=text -B=text -p|--patch -2|--ours -3|--theirs --conflict= --pathspec-from-file=read`,
        operands: "text",
        cases: [
          [restoresPaths, destroy(DISCARDS, { operands: "overwrite" })],
          ["-f --pathspec-from-file", destroy(DISCARDS, { changesUnnamed: true })],
          ["-B", unclassified],
        ],
      }),
      restore: destroy(DISCARDS, {
        flags: "-S|--staged -W|--worktree -s|--source=text -q|--quiet --ours --theirs",
        operands: "overwrite",
        cases: [[({ has }) => has("-S") && !has("-W"), record("unstages changes", { operands: "text" })]],
      }),
      reset: record("unstages changes, or moves the branch", {
        flags: "-q|--quiet -N|--intent-to-add --soft --mixed --keep --hard --merge",
        operands: "text",
        cases: [["--hard --merge", destroy(DISCARDS, { changesUnnamed: true })]],
      }),
      clean: destroy("deletes untracked files", {
        flags: "-dxX -f|--force -n|--dry-run -q|--quiet -e|--exclude=text",
        changesUnnamed: true,
        cases: [[({ has }) => has("-n") && !has("-f"), inspect("lists untracked files")]],
      }),
      rm: record("removes committed files", {
        flags: "-r -f|--force -q|--quiet -n|--dry-run --cached --ignore-unmatch",
        operands: "overwrite",
        cases: [
          ["--cached", record("stops tracking files", { operands: "read" })],
          [({ has }) => has("-f") && !has("--cached"), destroy("removes files, with their uncommitted changes")],
        ],
      }),
      mv: record("moves tracked files", {
        flags: "-k -v|--verbose -n|--dry-run -f|--force",
        operands: "overwrite",
        cases: [["-f", destroy("moves files over others")]],
      }),
      stash: record("sets changes aside", {
        ...STASHING,
        commands: () => ({
          "push|save": record("sets changes aside"),
          "pop, apply, branch": record("brings back stashed changes", { flags: "--index", operands: "text" }),
          "drop, clear": destroy("deletes stashed changes", { operands: "text" }),
        }),
      }),
      branch: record("creates, renames or deletes a branch", {
        flags: `${LISTING} -a|--all -r|--remotes -v|--verbose -q|--quiet --show-current -t|--track? --no-track -d|--delete
          -m|--move -c|--copy -DMC -f|--force -u|--set-upstream-to=text --unset-upstream`,
        operands: "text",
        shorthands: [[/^-(\w*)D(\w*)$/, "--delete --force -$1$2"]],
        cases: [
          [(call) => !call.has("-d -D -m -M -c -C -u -f --unset-upstream") && lists(call), inspect("lists branches")],
          [({ has }) => has("-D") || (has("-d") && has("-f")), destroy("deletes a branch, merged or not")],
          [({ has }) => has("-f -M -C") && !has("-d -D"), unclassified],
        ],
      }),
      tag: record("creates a tag", {
        flags: `${LISTING} -n? -a|--annotate -s|--sign -m|--message=text -F|--file=read -d|--delete -f|--force`,
        operands: "text",
        cases: [
          [(call) => !call.has("-d -f -a -s -m -F") && lists(call), inspect("lists tags")],
          ["-d", destroy("deletes a tag")],
          ["-f", unclassified],
        ],
      }),
      merge: record("merges a branch", { flags: `${MERGING} -m|--message=text --continue`, operands: "text" }),
      rebase: record("replays commits on another base", {
        flags: `-q|--quiet -X|--strategy-option=text --onto=text --keep-base --autostash --autosquash --update-refs --signoff
          --continue`,
        risky: "-x|--exec=text",
        operands: "text",
      }),
      "cherry-pick, revert": record("adds commits to the branch", {
        flags:
          "-x -n|--no-commit -s|--signoff -m|--mainline= -X|--strategy-option=text --no-edit --allow-empty --continue",
        operands: "text",
      }),
      init: record("creates a repository", { flags: "-q|--quiet -b|--initial-branch=text", operands: "write" }),
      worktree: group(() => ({
        add: record("creates a worktree", {
          flags: "-b=text -d|--detach -q|--quiet --track --no-track",
          operands: "write",
        }),
        prune: record("forgets worktrees that are gone", { flags: "-n|--dry-run -v|--verbose", operands: "none" }),
        remove: { flags: "-f|--force", cases: [["-f", destroy("deletes a worktree, with its uncommitted changes")]] },
      })),
      fetch: query("downloads commits from a remote", {
        flags: `${FETCHING} -f|--force`,
        risky: "--upload-pack=text",
        operands: REMOTE_OR_REF,
        cases: [
          [({ has, operands }) => has("-f -p") && anyMatches(operands, /:/), unclassified],
          // Without `+` or `--force`, the local branch only moves forward.
          [
            /^\w[\w-]*( \w[\w/-]*:\w[\w/-]*)+$/,
            { does: ["query", "record"], says: "downloads commits into a local branch", operands: "text" },
          ],
        ],
      }),
      pull: {
        does: ["query", "record"],
        says: "downloads commits, and merges them",
        flags: `${FETCHING} ${MERGING} -r|--rebase? --no-rebase`,
        risky: "--upload-pack=text",
        operands: REMOTE_OR_REF,
      },
      "ls-remote": query("lists a remote's refs", {
        flags: "-t|--tags -h|--heads|--branches -q|--quiet --refs --symref --exit-code --get-url --sort=text",
        risky: "--upload-pack=text",
        operands: REMOTE_OR_REF,
      }),
      push: publish("pushes commits to a remote", {
        flags: `-u|--set-upstream -q|--quiet -v|--verbose -n|--dry-run --tags --follow-tags --all --atomic --no-verify
          -o|--push-option=text -f|--force --force-with-lease?text --force-if-includes -d|--delete --mirror --prune`,
        risky: "--receive-pack|--exec=text",
        shorthands: [
          [/^\+(.*)/, "--force $1"],
          [/^:(.+)/, "--delete $1"],
        ],
        cases: [
          ["-f --force-with-lease --mirror", destroyRemote("overwrites history on a remote")],
          [({ operands }) => anyMatches(operands, /^\+/), destroyRemote("overwrites history on a remote")],
          [
            ({ has, operands }) => has("-d --prune") || anyMatches(operands, /^:./),
            destroyRemote("deletes branches or tags on a remote"),
          ],
        ],
      }),
      clone: install("downloads a repository", {
        flags: "-q|--quiet -b|--branch=text --depth= --single-branch --filter=text",
        risky: "-u|--upload-pack=text -c|--config=text --template=",
      }),
      remote: inspect("lists remotes", {
        flags: "-v|--verbose",
        commands: () => ({
          "get-url": inspect("prints a remote's address", { flags: "--push --all", operands: "text" }),
          "show, update": query("asks a remote for its branches", { flags: "-n", operands: REMOTE_OR_REF }),
          "add, set-url, rename, remove|rm": unclassified,
        }),
      }),
      config: {
        interprets: true,
        flags: "--get --get-all --global --local --system --worktree --bool --int --show-origin --show-scope",
        operands: "text",
        cases: [
          [
            ({ operands }) => operands.length === 1 && anyMatches(operands, SECRET_SETTING) === false,
            inspect("prints a setting"),
          ],
          [/^\S*(extraheader|token|password)$/i, reveal("prints a setting that holds a credential")],
        ],
        commands: () => ({
          get: inspect("prints a setting", {
            flags: "--all",
            cases: [[({ operands }) => anyMatches(operands, SECRET_SETTING), unclassified]],
          }),
        }),
      },
      submodule: group(() => ({
        "status, summary": inspect("lists submodules", { flags: "--recursive --cached" }),
        update: install("downloads submodules", {
          flags: "--init --recursive --remote --depth= -f|--force",
          cases: [["-f", destroy(DISCARDS)]],
        }),
        deinit: { flags: "-f|--force --all", cases: [["-f", destroy(DISCARDS)]] },
        foreach: { runs: { where: "unseen" } },
      })),
      bisect: group(() => ({
        "start, good, bad, skip, reset": record("moves through the history to find a commit", { operands: "text" }),
        run: { runs: { where: "unseen" } },
      })),
      "symbolic-ref": {
        flags: "-q|--quiet --short",
        operands: "text",
        cases: [[/^\S+$/, inspect("prints where a ref points")]],
      },
      "show-branch, fsck, check-attr, notes list, notes show": inspect("looks at the history", {
        flags: "-a|--all --full --unreachable --dangling --no-reflogs",
        operands: "text",
      }),
      "merge-tree": record("tries a merge, without changing any file", {
        flags: "--write-tree --name-only --no-messages",
        operands: "text",
      }),
      apply: {
        flags: "--check --stat -v|--verbose -R|--reverse",
        operands: "read",
        cases: [["--check --stat", inspect("tries a patch, without changing any file")]],
      },
      "sparse-checkout list": inspect("lists files", { operands: "none" }),
      "hash-object": inspect("prints a file's hash", { flags: "--stdin", operands: "read" }),
      "count-objects": inspect("counts objects", { flags: "-v|--verbose -H|--human-readable" }),
      "reflog expire, reflog delete, reflog drop, prune": destroy("deletes what lost commits are recovered from", {
        flags: "*",
      }),
      gc: {
        flags: "--prune?text",
        cases: [[valueMatches("--prune", /^(now|all)$/), destroy("deletes unreachable commits")]],
      },
      "update-ref": { flags: "-d", cases: [["-d", destroy("deletes a ref")]] },
      "checkout-index": { flags: "-f|--force", cases: [["-f", destroy(DISCARDS)]] },
      "read-tree": { flags: "-u --reset", cases: [[({ has }) => has("-u") && has("--reset"), destroy(DISCARDS)]] },
      "filter-branch, filter-repo": destroy("rewrites the whole history", { interprets: true }),
      "difftool, mergetool": { interprets: true },
      "send-email, send-pack, lfs push, subtree push": publish("sends commits to another machine"),
      "credential fill, credential-store, credential-cache, credential-osxkeychain": reveal("prints a stored password"),
    }),
  },
};

export const EXAMPLES = {
  inspect: [
    "git remote get-url origin",
    "git config --get remote.origin.url",
    "git clean -nd",
    "git -C pkg branch --contains HEAD",
    "git commit --help",
  ],
  query: ["git fetch origin main", "git ls-remote --heads origin"],
  "query record": ["git pull --rebase origin main", "git fetch origin pull/7/head:pr-7"],
  record: [
    "git add -A",
    "git commit -m '/etc/hosts is read once'",
    "git checkout -b topic origin/main",
    "git checkout feature/login",
    "git checkout v1.2.0",
    "git checkout release/1.x",
    "git checkout -",
    "git restore --staged .",
    "git reset --soft HEAD~1",
    "git stash -u",
    "git stash push -m drop",
    "git branch -d topic",
    "git rm --cached -r docs",
  ],
  publish: ["git push -u origin topic"],
  reveal: ["git config --get http.extraheader", "git credential-store get"],
  destroy: [
    "git reset -q --hard",
    "git checkout src",
    "git checkout lib/gone.ts",
    "git checkout main -- a",
    "git switch --discard-changes main",
    "git restore -SW .",
    "git clean -fdx",
    "git clean -e -n -f",
    "git stash drop",
    "git branch -df topic",
    "git worktree remove -f pkg",
  ],
  "publish destroy": ["git push origin +main", "git push origin :topic", "git push --force-with-lease"],
  "incomplete destroy, perhaps record": ["git reset --har", "git -c a=b reset --hard", "git --weird x reset --hard"],
  "incomplete inspect, perhaps destroy": ["git clean -n --no-dry-run"],
  "incomplete record, perhaps destroy": ["git reset $how", 'git checkout "$name"'],
  "incomplete inspect": ["git apply --check --apply a.patch", "git hash-object -w src/a.ts"],
  "incomplete record": ["git -c core.hooksPath=x commit", "git rebase -x 'make' main", "git rebase --abort"],
  "incomplete query": [
    "git fetch origin +main:main",
    "git fetch https://example.com/a",
    "git fetch host:path",
    "git fetch --upload-pack=x origin",
  ],
  incomplete: [
    "git config user.name x",
    "git symbolic-ref HEAD refs/heads/x",
    "git config --list",
    "git add -f dist/..",
  ],
};
