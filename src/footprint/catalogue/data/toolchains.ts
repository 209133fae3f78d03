// Go, Rust, the JVM, .NET, Ruby, PHP and C, and the task runners.
import {
  build,
  buildTool,
  type Case,
  destroy,
  destroyRemote,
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
  unclassified,
  valueMatches,
} from "../form.js";
import { suggestsMoreThanBuild } from "../script-names.js";

const installs = install("installs packages", { flags: "*" });

const GO_BUILDING: Form = {
  flags: `* -C=enter -o=write -run=text -skip=text -bench=text -list=text -fuzz=text -tags=text -ldflags=text -gcflags=text -asmflags=text
    -coverprofile=write -cpuprofile=write -memprofile=write -blockprofile=write -mutexprofile=write -trace=write
    -outputdir=write -pkgdir=write -modfile=write -v -c -cover -x -cpu= -vet=`,
  risky: "-overlay= -compiler= -gccgoflags=",
  launches: "-exec= -toolexec= -vettool= -fixtool=",
  cases: [
    [valueMatches("-ldflags -gcflags -asmflags", /-ext(ld|ar)|(^|[\s=])(@|-(o|tmpdir|\w*profile)\b)/), unclassified],
  ],
};

const GO = group(
  () => ({
    test: build("runs tests", GO_BUILDING),
    "build, vet, fmt, fix": build("builds, checks or formats Go code", GO_BUILDING),
    generate: build("runs the project's code generators", GO_BUILDING),
    // These ask the module proxy for whatever is not in the cache.
    list: query("lists packages", { flags: "-m -json? -f=text -e -deps -test -tags=text -u -versions" }),
    clean: build("empties Go's build cache", { flags: "-cache -testcache", operands: "none" }),
    doc: inspect("prints documentation", { flags: "-all -src -short -u -c -cmd" }),
    env: inspect("prints Go's settings", { flags: "-json", operands: /^(GO(?!AUTH)|CGO_)[A-Z\d_]+$/ }),
    version: inspect("prints a version", { flags: "-m" }),
    help: inspect("prints its help", { operands: "text" }),
    "mod graph, mod why, mod verify": query("checks the module's requirements", { flags: "-m", operands: "text" }),
    "mod tidy": { ...installs, flags: "* -diff", cases: [["-diff", query("checks the module's requirements")]] },
    "mod download": {
      ...installs,
      cases: [[/^$/, build("downloads the modules that the project declares")]],
    },
    "get, install, mod vendor, work sync": installs,
    run: { flags: "*", cases: [[/^(-\S+ )*[\w./-]+@/, install("downloads a program, and runs it")]], interprets: true },
    tool: build("runs one of the project's tools", {
      runs: { where: "project" },
      commands: () => ({ "cover, covdata": buildTool("reports coverage", "-o=write") }),
    }),
  }),
  { oneDash: true, before: "-C=enter" },
);

const CARGO_COMMANDS: Forms = {
  "build|b, check|c, clippy, fmt, doc|d, fix, metadata, tree": buildTool(
    "builds, checks or formats Rust code",
    "--target-dir=write --target=text",
  ),
  "test|t, bench, nextest run, llvm-cov": buildTool("runs tests", "--target-dir=write --target=text"),
  "search, info": query("reads about crates from the registry", { flags: "--limit=", operands: "text" }),
  "install, add, update, fetch, remove|rm": { ...installs, flags: "* --root=write" },
  "run|r": unclassified,
  "publish, owner": publish("publishes a crate", { flags: "-p|--package= --dry-run --allow-dirty" }),
  yank: destroyRemote("withdraws a crate's version"),
};

const CARGO = group(() => ({ ...CARGO_COMMANDS, "+stable, +nightly": group(() => CARGO_COMMANDS) }), {
  flags: "-q|--quiet -v|--verbose --locked --offline --frozen",
  risky: "-Z= --open",
  launches: "--config=",
  loads: ["rust-toolchain", "rust-toolchain.toml"],
});

const MAVEN_BUILDS =
  /^(clean|validate|compile|test-compile|test|package|verify|spotless:(check|apply)|checkstyle:check|dependency:tree)$/;
const MAVEN = build("builds or tests the project", {
  flags: `-q|--quiet -B|--batch-mode -o|--offline -e|--errors -U|--update-snapshots -T|--threads= -D|--define= -f|--file=read
    -P|--activate-profiles=text --projects=text --also-make --no-transfer-progress`,
  commands: () => ({}),
  operands: MAVEN_BUILDS,
  loads: [".mvn"],
  cases: [
    [/(^| )(deploy|release:\w+)( |$)/, publish("publishes the project's artifacts")],
    // A profile can bind a deployment to any phase.
    [
      ({ values }) => values("-P").some((name) => typeof name !== "string" || suggestsMoreThanBuild(name)),
      unclassified,
    ],
    [valueMatches("-D", /^(?!(test|it\.test|skip\w*|maven\.test\.skip|\w*\.?failIfNo\w+)(=|$))/), unclassified],
  ],
});

const GRADLE: Form = {
  flags: `-q|--quiet -i|--info -s|--stacktrace --tests=text -x|--exclude-task=text --offline --no-daemon --continue --parallel
    --rerun-tasks --console= -p|--project-dir=enter`,
  script: { from: "targets", several: true, also: "clean" },
  cases: [
    [/(^|[ :])(publish(?!\w*MavenLocal)|upload|deploy|release)\w*( |$)/, publish("publishes the project's artifacts")],
  ],
};

const MISE_TASK: Form = {
  flags: "-f|--force -j|--jobs= -o|--output= -c|--continue-on-error",
  script: { from: "mise", passesFlags: true },
};

const MISE = group(
  () => ({
    "run|r|tasks run": MISE_TASK,
    "exec|x": build("runs a command with the project's tools", {
      runs: { where: "project", after: ["--"] },
      risky: "-c|--command=script",
      operands: "text",
      cases: [[/./, install("installs a tool, and runs a command with it")]],
    }),
    // Its configuration can hold templates that run commands.
    "tasks|t|task, tasks ls, tasks info, tasks deps, ls|list, current, which, where, doctor|dr, fmt": build(
      "reads the project's mise configuration",
      {
        flags: "-J|--json -c|--current -a|--all --hidden --no-header",
        operands: /^(?!(add|edit|run|r)$)[\w:@./-]+$/,
      },
    ),
    "install|i, use|u, upgrade|up, self-update, plugins|p": installs,
    // A command of mise's own is run in place of a task with its name.
    "env|e": reveal("prints the project's variables, with any tokens among them"),
    [`set, unset, settings, trust, uninstall, unuse, prune, implode, watch|w, config|cfg, generate|gen, activate, cache, lock,
      test-tool, install-into, link, sync, reshim, edit, en, shell, mcp, prepare, github, tool-stub, tool, tool-alias,
      shell-alias, backends, bin-paths, completion, deactivate, latest, ls-remote, outdated, registry, search`]:
      unclassified,
  }),
  { flags: "-C|--cd=enter -q|--quiet -v|--verbose --silent", script: { from: "mise", passesFlags: true } },
);

const targets = (flags: string, risky: string, launches: string): Form => ({
  flags,
  risky,
  launches,
  script: { from: "targets", several: true },
});

const EMPTIES_DATABASE: Case = [
  /(^| )db:(drop|reset|purge|schema:load|migrate:(reset|redo|down)|rollback|truncate_all|seed:replant)(:\w+)?( |$)/,
  destroy("deletes the database's data"),
];

/** Rake takes any number of tasks, so whatever follows `test` must be a test's file. */
const RAILS = group(
  () => ({
    "test|t, spec, test:system, rubocop": build("runs tests or checks", {
      flags: "-v|--verbose -b|--backtrace -n|--name=text --seed= --fail-fast --trace",
      cases: [EMPTIES_DATABASE, [/(^| )(?!(test|spec)\/)[^\s-]/, unclassified]],
    }),
    "runner|r, console|c": { interprets: true },
  }),
  { operands: "text", cases: [EMPTIES_DATABASE] },
);

export const TOOLCHAINS: Forms = {
  go: GO,
  "gofmt, goimports, gofumpt": build("checks formatting", {
    oneDash: true,
    flags: "-l -d -s -e -w -extra -local=text -r=text",
    operands: "read",
    cases: [["-w", build("formats files in place", { operands: "write" })]],
  }),
  "golangci-lint": group(() => ({
    "run, linters, formatters, config verify, cache status, cache clean": buildTool(
      "lints Go code",
      "--fix",
      rewriting("--fix"),
    ),
    fmt: formatter("-d|--diff --diff-colored"),
  })),
  "staticcheck, govulncheck, revive, errcheck, deadcode, gosec, dupl, gocyclo, shellcheck, actionlint, hadolint, typos":
    buildTool("checks code", "", {
      launches: "--shellcheck= --pyflakes=",
      oneDash: true,
    }),
  gotestsum: buildTool("runs tests", "-run=text", {
    oneDash: true,
    launches: "-raw-command -post-run-command= -exec= -toolexec=",
  }),
  gopls: group(() => ({ "check, definition, references, symbols": build("checks or searches Go code") })),
  shfmt: build("checks formatting", {
    flags: "-d|--diff -l|--list -s|--simplify -i|--indent= -w|--write",
    operands: "read",
    cases: [["-w", build("formats files in place", { operands: "write" })]],
  }),
  "buf, sqlc, templ": group(() => ({
    "lint, vet, compile, generate": build("checks or generates code", { operands: "none" }),
    push: publish("publishes a schema"),
  })),
  goreleaser: group(() => ({
    "check, build": buildTool("checks or builds a release"),
    release: publish("publishes a release"),
  })),
  cargo: CARGO,
  rustfmt: formatter("--check"),
  rustc: { loads: ["rust-toolchain", "rust-toolchain.toml"] },
  "mvn|mvnw": MAVEN,
  "gradle|gradlew": GRADLE,
  dotnet: group(
    () => ({
      "build, test, format": build("builds, tests or formats the project", {
        flags: "-c|--configuration= -v|--verbosity= --no-restore --no-build --nologo --filter=text --verify-no-changes",
      }),
      "restore, add, tool install": installs,
      "nuget push": publish("publishes a package"),
      ef: group(() => ({ "database drop": destroy("deletes the database") })),
    }),
    { loads: ["global.json"] },
  ),
  // The operands of `zig build` are steps that the project defines.
  zig: group(() => ({
    build: build("builds or tests the project", { flags: "--summary=", operands: /^(test|check)$/ }),
    "test, fmt": build("tests or formats code", { flags: "--check" }),
  })),
  "swift, mix, dart, flutter": group(() => ({
    "build, test, compile, format, fmt, analyze": build("builds, tests or formats the project", {
      flags: "-v|--verbose --filter=text --check-formatted",
    }),
    "ecto.drop, ecto.reset": destroy("deletes the database"),
  })),
  "bundle|bundler": group(() => ({
    exec: build("runs one of the project's tools", { runs: { where: "project" } }),
    "install, add, update": installs,
  })),
  "gem, composer": group(() => ({
    "install, update, require": installs,
    push: publish("publishes a package"),
    exec: { runs: { where: "unseen" } },
  })),
  "rails, rake": RAILS,
  "rspec, rubocop, phpunit, pest, phpstan": buildTool("runs tests or checks"),
  // Its dashboard modes upload their results.
  ctest: buildTool("runs tests", "-R=text -E=text -L=text -C=text", {
    risky: "-S|--script= --build-and-test -D|--dashboard= -T|--test-action= -M|--test-model=",
    launches: "--test-command=",
  }),
  php: group(
    () => ({
      artisan: group(() => ({
        test: buildTool("runs tests"),
        "migrate:fresh, migrate:reset, migrate:refresh, db:wipe": destroy("deletes the database's data"),
      })),
    }),
    { interprets: true },
  ),
  "make|gmake": targets(
    "-C|--directory=enter -j|--jobs? -s|--silent|--quiet -k|--keep-going -B|--always-make -n|--dry-run|--just-print --no-print-directory",
    "-f|--file|--makefile= -I|--include-dir= -e|--environment-overrides",
    "-E|--eval=text",
  ),
  "just, task": {
    ...targets("-q|--quiet -v|--verbose -l|--list --summary", "-f|--justfile= --set=", "-c|--command=text --shell="),
    cases: [
      [({ has, operands }) => has("--list --summary") && operands.length === 0, build("lists the project's tasks")],
    ],
  },
  mise: MISE,
};

export const EXAMPLES = {
  inspect: ["go version", "go env GOMODCACHE", "go doc net/http.Client", "cargo --version"],
  query: ["go list -m -versions example.com/a", "cargo search serde", "go mod tidy -diff"],
  build: [
    "go test ./... -race -count=1 -run 'TestA/b' -tags=integration",
    "CGO_ENABLED=0 GOOS=linux go build -ldflags '-s -w' -o bin/shop ./cmd/shop",
    "gofmt -s -w .",
    "golangci-lint run --timeout 5m ./...",
    "cargo clippy --all-targets -- -D warnings",
    "./mvnw -q test -Dtest=ShopTest",
    "./gradlew clean :app:testDebugUnitTest",
    "make -j 4 lint test",
    "just check",
    "rails test test/cart_test.rb",
    "GOTOOLCHAIN=local GOCACHE=$PWD/.gocache go vet ./...",
    "mise run test:ci",
    "mise run //server:test",
    "make generate",
    "make test PKG=./internal/cart/...",
    "SHOP_LOG_LEVEL=debug go test ./...",
    "go mod download",
  ],
  install: [
    "go get example.com/a@v1",
    "go mod download example.com/a@v1",
    "go mod tidy",
    "cargo install ripgrep",
    "mise install",
  ],
  publish: ["cargo publish", "gradle publish"],
  destroy: ["rails db:drop", "rake db:migrate db:drop:all", "php artisan migrate:fresh"],
  "incomplete build": [
    "go test -exec 'x' ./...",
    "cargo test --config 'a=b'",
    "GOFLAGS=-toolexec=x go build",
    "make -f other.mk test",
    "SHOP_TEST_RESET=1 go test ./...",
    "SHOP_TEST_HOST=db go test ./...",
    "go clean -modcache",
    "zig build deploy",
    "ctest -D Experimental",
  ],
  "incomplete inspect": ["go env -w GOFLAGS=x"],
  incomplete: [
    "go run ./cmd/shop",
    "make",
    "make deploy",
    "make generate-invoices",
    "make test PKG=../other",
    "mise run //infra:check",
    "mise run //test:up",
    "make undeploy-test",
    "make resetdb-test",
    "rake spec deploy",
    "mvn verify -Prelease",
    "go build -ldflags=all=-o=/etc/x",
    "mise test-tool node",
    "make test SHELL=x",
    "just test-and-release",
    "cargo run",
  ],
};
