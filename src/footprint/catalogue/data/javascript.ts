import {
  build,
  buildTool,
  destroy,
  destroyRemote,
  emptiesFolder,
  type Form,
  type Forms,
  formatter,
  group,
  inspect,
  install,
  publish,
  query,
  reveal,
  rewriting,
  type ScriptRunner,
  unclassified,
} from "../form.js";

/** A package by name, perhaps with a version, or one of its fields. A URL, a path or `owner/repo` fetches and builds code. */
const PACKAGE = /^(@[\w.-]+\/)?\w[\w.[\]-]*(@[\w.^~<>=* |-]+)?$/;
const INSTALLING = `-D|--save-dev|--dev -P|--save-prod -E|--save-exact|--exact -g|--global -f|--force --frozen-lockfile
  --no-frozen-lockfile --immutable --lockfile-only --package-lock-only --ignore-scripts --legacy-peer-deps --prefer-offline
  --offline --no-audit --no-fund --no-save --production --prod --omit= --latest`;
const LISTING = "--json --depth= -a|--all -l|--long -g|--global --parseable --prod --dev --omit=";

const installs = install("installs packages", { flags: INSTALLING });
const lists = inspect("lists installed packages", { flags: LISTING, operands: PACKAGE });
const looksUp = query("reads about packages from the registry", { flags: LISTING, operands: PACKAGE });
const publishes = publish("publishes a package", { flags: "--access= --tag= --dry-run --provenance --no-git-checks" });
const runsProgram = build("runs one of the project's tools", { runs: { where: "project" } });
const downloadsProgram = install("downloads a program, and runs it", {
  flags: "-y|--yes",
  runs: { where: "elsewhere" },
});

const REGISTRY: Forms = {
  "view|info|show|v, search, outdated, whoami, ping": looksUp,
  audit: { ...looksUp, flags: `${LISTING} --audit-level=`, operands: "none" },
  "audit fix": installs,
  publish: publishes,
  "deprecate, dist-tag add, dist-tag rm, owner add, owner rm, access": publish("changes a package in the registry"),
  unpublish: destroyRemote("removes a package from the registry"),
  "token create": reveal("prints a new token"),
  "config get|get": {
    operands: "text",
    cases: [
      [/^(registry|prefix|cache|store-dir)$/, inspect("prints a setting")],
      [/auth|token|password/i, reveal("prints a token")],
    ],
  },
  "config|c, set": { interprets: true },
};

const NPX = build("runs one of the project's tools", {
  flags: "-y|--yes --no-install -q|--quiet --offline --prefer-offline --bun",
  runs: { where: "project", downloads: true },
});

const NPM_SCRIPT: ScriptRunner = { from: "package.json", everywhere: "--workspaces" };
const npmScript = (name: string): Form => ({ script: { ...NPM_SCRIPT, name } });

const NPM = group(
  () => ({
    ...REGISTRY,
    "run|run-script|rum|urn": { script: NPM_SCRIPT, cases: [[/^$/, inspect("lists scripts")]] },
    "test|t|tst": npmScript("test"),
    start: npmScript("start"),
    stop: npmScript("stop"),
    restart: npmScript("restart"),
    // Unlike npx, it takes flags after the program's name for its own.
    "exec|x": {
      ...NPX,
      cases: [
        [
          ({ afterDashes, operands }) =>
            afterDashes.length === 0 && operands.some((word) => typeof word !== "string" || /^-(?!-$)/.test(word)),
          unclassified,
        ],
      ],
    },
    "install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall, ci|clean-install|ic|install-clean": installs,
    "update|up|upgrade, install-test|it, install-ci-test|cit, rebuild|rb, dedupe|ddp, uninstall|remove|rm|r|un|unlink":
      installs,
    "init|create": install("downloads a project generator, and runs it", { interprets: true }),
    "ls|list|ll|la, explain|why, root, prefix, pkg get": lists,
    pack: build("packs the project", { flags: "--dry-run --json", operands: "none" }),
    "explore, edit": { interprets: true },
  }),
  {
    flags: "-w|--workspace=package --workspaces|--ws --prefix=enter -s|--silent --if-present --loglevel= --no-color",
    launches: "--script-shell= --node-options=",
    risky: "--registry= --userconfig= --globalconfig=",
  },
);

const SHORTHAND: ScriptRunner = { from: "package.json", passesFlags: true, orProgram: true };
const PNPM_SCRIPT = { ...SHORTHAND, everywhere: "-r", atRoot: "-w" };

const PNPM = group(
  () => ({
    ...REGISTRY,
    "run|run-script": { script: { ...PNPM_SCRIPT, orProgram: false } },
    "t|tst": { script: { ...PNPM_SCRIPT, name: "test" } },
    exec: runsProgram,
    "dlx, create": downloadsProgram,
    "install|i, add, update|up|upgrade, remove|rm|uninstall|un, install-test|it, rebuild|rb, dedupe, fetch, import, self-update":
      installs,
    "list|ls|ll, why, root, bin, store path, licenses list": lists,
    // A command of pnpm's own is run in place of a script with its name.
    "link|ln, unlink, prune, pack, deploy, setup, store, env, init, patch, patch-commit, version, approve-builds, ci, cache":
      unclassified,
    "recursive|multi|m": { runs: { where: "unseen" } },
  }),
  {
    flags: `-F|--filter=package -C|--dir=enter -r|--recursive -w|--workspace-root -s|--silent --if-present --parallel --stream
      --no-bail --reporter= --aggregate-output`,
    risky: "-c|--shell-mode --registry=",
    launches: "--script-shell= --node-options=",
    script: PNPM_SCRIPT,
    loads: [".pnpmfile.cjs", ".pnpmfile.mjs"],
  },
);

const YARN = group(
  () => ({
    "info, outdated, audit, npm info, npm audit": looksUp,
    config: { interprets: true },
    run: { script: SHORTHAND },
    exec: runsProgram,
    workspace: { does: [], runs: { where: "project", leading: 1, inPackage: "yarn" } },
    workspaces: group(() => ({
      "list, info": lists,
      "foreach, run": {
        flags: "-A|--all -p|--parallel -t|--topological -v|--verbose",
        script: { ...SHORTHAND, everywhere: true },
        commands: () => ({ run: { script: { ...SHORTHAND, everywhere: true } } }),
      },
    })),
    "dlx, create": downloadsProgram,
    "install, add, upgrade|up, remove, dedupe, rebuild, global add": installs,
    "list, why": lists,
    "publish|npm publish": publishes,
    node: { interprets: true },
    "link, unlink, pack, init, version, cache, global, npm, plugin, patch, patch-commit, autoclean, set, stage, unplug":
      unclassified,
  }),
  {
    flags: "--cwd=enter -s|--silent",
    script: SHORTHAND,
    cases: [[({ operands }) => operands.every((word) => typeof word === "string" && word.startsWith("-")), installs]],
    loads: [".yarnrc", ".yarnrc.yml"],
  },
);

const BUN_SCRIPT = { ...SHORTHAND, everywhere: "--workspaces" };
const TEST_NAMES = "-t|--testNamePattern|--test-name-pattern=text -g|--grep=text";

const BUN = group(
  () => ({
    run: { script: BUN_SCRIPT },
    test: buildTool("runs tests", `${TEST_NAMES} --coverage-dir=write --reporter-outfile=write`),
    build: build("bundles code", { flags: "* --outdir=write --outfile=write --metafile?write --metafile-md?write" }),
    x: NPX,
    "install|i, add|a, update, remove|rm, ci, create|c, upgrade": installs,
    "pm ls, why": lists,
    "info, outdated, audit": looksUp,
    publish: publishes,
    "exec, repl": { runs: { where: "unseen" } },
    "link, unlink, patch, pm, init, feedback": unclassified,
  }),
  {
    flags: "-F|--filter=package --cwd=enter -b|--bun --silent --if-present --workspaces",
    risky: "-e|--eval=text -p|--print=text",
    script: BUN_SCRIPT,
  },
);

/** Deno runs a module from any URL, and its inspector lets whoever connects run code. */
const DENO_TEST = buildTool("tests or checks code", "--filter=text --coverage?write --junit-path=write", {
  risky: "--inspect? --inspect-brk? --inspect-wait? --allow-scripts?",
  cases: [emptiesFolder("--coverage"), [/:\/\//, unclassified]],
});

export const JAVASCRIPT: Forms = {
  npm: NPM,
  pnpm: PNPM,
  "yarn|yarnpkg": YARN,
  bun: BUN,
  "npx, bunx": NPX,
  pnpx: downloadsProgram,
  turbo: {
    flags:
      "-F|--filter=package --force --continue? --parallel --affected --concurrency= --output-logs= --ui= --no-daemon --no-cache",
    script: { from: "package.json", several: true, everywhere: true },
    commands: () => ({ run: { script: { from: "package.json", several: true, everywhere: true } } }),
  },
  "npm-run-all, run-s, run-p": {
    flags: "-s|--sequential|--serial -p|--parallel -l|--print-label -c|--continue-on-error --silent",
    script: { from: "package.json", several: true },
  },
  "node|nodejs, tsx": {
    inOrder: true,
    interprets: true,
    flags: `--test -c|--check --test-name-pattern=text --test-reporter= --test-concurrency= --test-only --no-warnings
      --experimental-strip-types --experimental-test-coverage --import=`,
    cases: [
      ["--test", build("runs tests")],
      ["--check", build("checks a file's syntax")],
      [({ values }) => values("--import").some((name) => name !== "tsx"), unclassified],
    ],
  },
  deno: group(
    () => ({
      "test, check, bench": DENO_TEST,
      lint: buildTool("lints code", "--fix", rewriting("--fix")),
      fmt: formatter("--check"),
      "install, add": installs,
      publish: publishes,
    }),
    { interprets: true },
  ),
  "tsc, tsgo, vue-tsc, svelte-check": buildTool("compiles or checks TypeScript", "--outDir=write --outFile=write"),
  vitest: buildTool("runs tests", `${TEST_NAMES} --run --outputFile=write --coverage.reportsDirectory=write`, {
    // Its API lets whoever connects run code.
    risky: "--api? --api.host=",
    cases: [
      emptiesFolder("--coverage.reportsDirectory"),
      [/^init( |$)/, install("installs packages for browser tests")],
    ],
  }),
  "jest, mocha, ava, tap, uvu, jasmine": buildTool("runs tests", `${TEST_NAMES} --outputFile=write`),
  playwright: group(() => ({
    test: buildTool("runs browser tests", `${TEST_NAMES} --output=write`, { cases: [emptiesFolder("--output")] }),
    "install, install-deps": install("downloads browsers", { flags: "--with-deps" }),
  })),
  cypress: group(() => ({ run: buildTool("runs browser tests", "", { risky: "--record" }) })),
  "eslint, oxlint, stylelint, xo, standard, markdownlint, markdownlint-cli2, publint, attw, cspell, madge, depcruise":
    buildTool("lints code", "--fix -o|--output-file=write", {
      risky: "--init --inspect-config --mcp",
      ...rewriting("--fix"),
    }),
  knip: buildTool("finds unused code", "--allow-remove-files", {
    cases: [["--allow-remove-files", destroy("deletes the files that seem unused")]],
  }),
  "prettier, oxfmt": buildTool("checks formatting", "-w|--write -c|--check", rewriting("--write")),
  "biome, dprint": group(() => ({
    "check, lint, format, ci": buildTool("lints or formats code", "--write|--fix", rewriting("--write")),
    fmt: formatter("--stdin"),
  })),
  "vite, next, nuxt, nuxi, astro, svelte-kit, react-scripts, ng, nest, remix, react-router, vitepress, docusaurus, storybook":
    group(() => ({
      "build, lint, check, test, typecheck, sync, typegen": buildTool(
        "builds or checks the project",
        "--outDir=write --output-path=write -o|--output-dir|--out-dir=write",
        {
          risky: "--experimental-upload-trace=",
          cases: [emptiesFolder("--outDir --output-path -o")],
        },
      ),
    })),
  "esbuild, unbuild, swc, babel, tailwindcss, postcss": buildTool("builds the project", "", { risky: "--serve?" }),
  "rollup, rolldown": buildTool("builds the project", "", {
    risky: "-p|--plugin=",
    launches: "--watch.onStart= --watch.onBundleStart= --watch.onBundleEnd= --watch.onEnd= --watch.onError=",
  }),
  "tsup, tsdown": buildTool("builds the project", "-d|--out-dir|--outDir=write", {
    launches: "--onSuccess= --on-success=",
    cases: [emptiesFolder("-d")],
  }),
  webpack: buildTool("builds the project", "-o|--output-path=write", {
    cases: [emptiesFolder("-o"), [/^(serve|server|s|init|create|new)( |$)/, unclassified]],
  }),
  typedoc: buildTool("builds the documentation", "--out=write --html=write", {
    cases: [emptiesFolder("--out --html")],
  }),
  "rimraf, del-cli": destroy("deletes folders and all that is in them", { flags: "-g|--glob", operands: "write" }),
  "changeset, lerna, vsce, ovsx, jsr": group(() => ({ publish: publishes })),
  "semantic-release, release-it, np, gh-pages": publish("publishes a release"),
};

export const EXAMPLES = {
  inspect: ["node --version", "npm -v", "npm ls --depth=0", "pnpm why zod", "npm config get registry"],
  query: ["npm view zod version", "npm view @types/node@20 dist-tags --json", "pnpm outdated", "npm audit"],
  build: [
    "tsc --noEmit -p tsconfig.json",
    "vitest run src/a.test.ts -t 'GET /users'",
    "bun test --timeout 5000",
    "node --test test/a.js",
    "prettier --write src",
    "biome check .",
    "next build",
    "vite build --outDir dist",
    "playwright test --output=/tmp/results",
  ],
  destroy: [
    "vite build --outDir src",
    "playwright test --output=docs",
    "vitest run --coverage --coverage.reportsDirectory=src",
    "tsdown -d .",
    "deno test --clean --coverage=src",
    "knip --fix --allow-remove-files",
  ],
  "incomplete build": [
    "eslint --inspect-config",
    "rollup -c -w --watch.onEnd='git push'",
    "node --test --test-reporter=data:text/javascript,1",
    "deno test -A npm:left-pad",
    "deno test --inspect=0.0.0.0:9229",
  ],
  install: ["npm i -D left-pad", "pnpm install --frozen-lockfile", "yarn", "bun add zod", "npm audit fix"],
  publish: ["npm publish", "pnpm -r publish", "yarn npm publish"],
  "publish destroy": ["npm unpublish shop@1.0.0"],
  "incomplete query": ["npm view https://example.com/a.tgz", "npm view zod --registry https://example.com"],
  incomplete: [
    "deno test https://example.com/a.ts",
    "node deploy.js --test",
    "node -e 'x'",
    "next dev",
    "webpack serve",
    "pnpm deploy out",
  ],
};
