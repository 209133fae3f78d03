import type { Word } from "../../../core/footprint.js";
import { knownPrefix } from "../../programs/reading.js";
import {
  anyMatches,
  type Call,
  type Case,
  destroy,
  destroyRemote,
  type Form,
  type Forms,
  group,
  inspect,
  install,
  publish,
  query,
  reveal,
  unclassified,
  valueMatches,
} from "../form.js";

const FORMATTING = "--json=text -q|--jq=text -t|--template=text";
const FILTERS = `-L|--limit= -s|--state= -A|--author=text -a|--assignee=text -l|--label=text -S|--search=text -B|--base=text
  -H|--head=text -m|--milestone=text --mention=text --app=text -d|--draft`;

/** The filter runs in gh's own jq, which can print the environment. A plain string in it may say "env". */
function printsEnvironment({ values }: Call): boolean | undefined {
  const withoutStrings = (filter: Word): Word =>
    typeof filter === "string" && !/[\\#]/.test(filter) ? filter.replace(/"[^"]*"/g, '""') : filter;
  return anyMatches(values("--jq").map(withoutStrings), /(?<![.\w])env\b|\$ENV\b/);
}

const PRINTS_ENVIRONMENT: Case = [printsEnvironment, reveal("prints the environment")];
const OTHER_HOST: Case[] = [
  [valueMatches("--repo", /^(?!(https:\/\/)?(github\.com\/)?[\w-]+\/[\w.-]+$)/), unclassified],
  [
    ({ operands }) =>
      operands.some((word) =>
        /^(?!https:\/\/(api\.|gist\.)?github\.com\/)(\w+:\/\/|[\w-]+@[\w.-]+:|[\w-]+\.[\w.-]+\/.*\/)/.test(
          knownPrefix(word),
        ),
      ),
    unclassified,
  ],
];

function reading(what: string, flags = ""): Form {
  return query(`reads ${what} from GitHub`, {
    flags: `${FORMATTING} ${flags}`,
    operands: "text",
    cases: [PRINTS_ENVIRONMENT, ...OTHER_HOST],
  });
}

const changing = (what: string): Form =>
  publish(`changes ${what} on GitHub`, { flags: "* -t|--title=text -b|--body=text" });
const deleting = (what: string): Form => destroyRemote(`deletes ${what} on GitHub`, { flags: "*" });

/** Fields make the request a POST, unless a method is given. */
function methodOf({ values, has }: Call): Word {
  const given = values("--method").at(-1) ?? (has("--field --raw-field --input") ? "POST" : "GET");
  return typeof given === "string" ? given.toUpperCase() : given;
}

function changesThroughApi(call: Call): boolean | undefined {
  const method = methodOf(call);
  if (call.operands[0] !== "graphql") return anyMatches([method], /^(?!(GET|HEAD)$)/);
  const fields = call.values("--field --raw-field");
  const queries = fields.filter((field) => !/^(?!query\b)[^=]+=/.test(knownPrefix(field)));
  if (anyMatches(queries, /\bmutation\b/)) return true;
  return call.has("--input") || anyMatches(queries, /^query=@/) !== false ? undefined : false;
}

function deletesThroughGraphql({ values }: Call): boolean {
  return values("--field --raw-field").some((field) => /^query=\s*mutation\b.*\bdelete[A-Z]/s.test(knownPrefix(field)));
}

export const GITHUB: Forms = {
  gh: {
    flags: "-R|--repo=text",
    variables: /^GH_(PAGER=(cat)?|REPO=[\w-]+\/[\w.-]+|(NO_UPDATE_NOTIFIER|PROMPT_DISABLED|FORCE_TTY)=\w*)$/,
    commands: () => ({
      pr: group(() => ({
        "list|ls, status": reading("pull requests", `${FILTERS} -c|--conflict-status`),
        view: reading("a pull request", "-c|--comments"),
        diff: reading("a pull request", "--name-only --patch --color= -e|--exclude=text"),
        checks: reading("a pull request's checks", "--watch --required --fail-fast -i|--interval="),
        "checkout|co": {
          ...reading("a pull request", "-b|--branch=text --detach -f|--force"),
          does: ["query", "record"],
          says: "switches to a pull request's branch",
          cases: [["-f", destroy("resets the local branch to a pull request's")], ...OTHER_HOST],
        },
        "create|new": { ...changing("a pull request"), says: "opens a pull request" },
        merge: publish("merges a pull request", { flags: "* -d|--delete-branch -s|--squash -m|--merge -r|--rebase" }),
        close: {
          ...changing("a pull request"),
          flags: "* -d|--delete-branch",
          cases: [["-d", destroyRemote("closes a pull request, and deletes its unmerged branch")]],
        },
        "comment, edit, lock, ready, reopen, revert, review, unlock, update-branch": changing("a pull request"),
      })),
      issue: group(() => ({
        "list|ls, status": reading("issues", FILTERS),
        view: reading("an issue", "-c|--comments"),
        "create|new, close, comment, develop, edit, lock, pin, reopen, transfer, unlock, unpin": changing("an issue"),
        delete: deleting("an issue"),
      })),
      run: group(() => ({
        "list|ls": reading(
          "workflow runs",
          `-L|--limit= -a|--all -b|--branch=text -c|--commit= -e|--event= -s|--status=
          -u|--user=text -w|--workflow=text --created=`,
        ),
        view: reading("a workflow run", "-j|--job=text -a|--attempt= -v|--verbose --log --log-failed --exit-status"),
        watch: reading("a workflow run", "-i|--interval= --compact --exit-status"),
        "cancel, rerun": changing("a workflow run"),
        delete: deleting("a workflow run"),
      })),
      workflow: group(() => ({
        "list|ls, view": reading("workflows", "-a|--all -L|--limit= -r|--ref=text -y|--yaml"),
        "run, enable, disable": publish("starts or changes a workflow on GitHub", { flags: "*" }),
      })),
      repo: group(() => ({
        "list|ls, view": reading(
          "repositories",
          `-b|--branch=text -L|--limit= -l|--language= --topic= --visibility= --archived
          --no-archived --fork --source`,
        ),
        clone: install("downloads a repository"),
        "create|new, archive, edit, fork, rename, unarchive": changing("a repository"),
        sync: publish("updates a branch from its source", {
          flags: "* --force",
          cases: [["--force", destroyRemote("overwrites a branch")]],
        }),
        delete: deleting("a repository"),
      })),
      release: group(() => ({
        "list|ls, view": reading("releases", "-L|--limit= -O|--order= --exclude-drafts --exclude-pre-releases"),
        "create|new, edit, upload": publish("publishes a release on GitHub", { flags: "*" }),
        "delete, delete-asset": deleting("a release or its files"),
      })),
      "gist, label, cache, secret, variable, project, ruleset|rs, org, ssh-key, gpg-key": group(() => ({
        "list|ls, view, check, item-list, field-list": reading(
          "a list",
          "-L|--limit= --owner=text -e|--env=text -o|--org=text --search=text",
        ),
        "create|new, add, edit, set, close, rename, item-add, item-create, item-edit": changing("settings or content"),
        "delete|remove, item-delete, field-delete": deleting("settings or content"),
      })),
      "search code, search commits, search issues, search prs, search repos": reading(
        "search results",
        `-L|--limit= --owner=text
        --author=text --assignee=text --label=text --language= --state= --sort= --order= --match= --filename=text --extension=text
        --created= --updated= --merged --merged-at= --closed= --stars= --topic= --review-requested=text --involves=text
        --base=text --head=text`,
      ),
      status: reading("notifications", "-o|--org=text -e|--exclude=text"),
      api: {
        ...reading(
          "data",
          `-X|--method=text -f|--raw-field=text -F|--field= -H|--header=text --input=read -i|--include --paginate
          --slurp --silent --cache= -p|--preview=`,
        ),
        cases: [
          [changesThroughApi, publish("changes something through GitHub's API")],
          [(call) => anyMatches([methodOf(call)], /^DELETE$/), destroyRemote("deletes something through GitHub's API")],
          [deletesThroughGraphql, destroyRemote("deletes something through GitHub's API")],
          [valueMatches("--header", /^(?!(accept|x-github-api-version|content-type):)/i), unclassified],
          PRINTS_ENVIRONMENT,
          ...OTHER_HOST,
        ],
      },
      auth: group(() => ({
        status: query("checks the GitHub login", {
          flags: "-a|--active -t|--show-token",
          operands: "none",
          cases: [["-t", reveal("prints the GitHub token")]],
        }),
        "token, git-credential": reveal("prints the GitHub token", { flags: "-h|--hostname= -u|--user=" }),
      })),
      "extension|ext|extensions": group(() => ({
        "list|ls": inspect("lists extensions"),
        "install, upgrade": install("installs an extension"),
        exec: { interprets: true },
      })),
      config: { interprets: true, cases: [[/^get .*oauth_token/, reveal("prints the GitHub token")]] },
      "codespace|cs": group(() => ({ delete: deleting("a codespace") }), { interprets: true }),
      alias: { interprets: true },
    }),
  },
};

export const EXAMPLES = {
  query: [
    "gh pr view 12 --json title,body --jq .body",
    "gh pr view https://github.com/a/b/pull/1 --comments",
    "gh -R a/b run view 7 --log-failed",
    "gh api /repos/a/b/pulls/1/comments --paginate -q '.[].key'",
    'gh api "repos/a/b/pulls/$n"',
    "gh api -X GET search/issues -f q=bug",
    "gh api graphql -f query='query($n: Int!) { viewer { login } }' -F n=1",
    "gh auth status",
    `gh pr list --jq '.[] | select(.title == "read the env file")'`,
  ],
  "query record": ["gh pr checkout 12"],
  publish: [
    "gh pr create --title x --body y",
    "gh api repos/a/b/issues -f title=x",
    "gh api graphql -f query='mutation { x }'",
  ],
  "publish destroy": [
    "gh api --method=delete repos/a/b",
    "gh release delete v1 --yes",
    "gh pr close 1 -d",
    "gh api graphql -f query='mutation { deleteIssue }'",
  ],
  reveal: [
    "gh auth token",
    "gh auth status -t",
    "gh api user --jq env.GH_TOKEN",
    `gh api user --jq '"\\(env.GH_TOKEN)"'`,
  ],
  "incomplete query": ["gh pr view 1 --web"],
  "incomplete query, perhaps publish": ["gh api graphql -F query=@q.graphql"],
  incomplete: ["gh api https://example.com/x", "gh pr list -R example.com/a/b", "gh my-alias"],
};
