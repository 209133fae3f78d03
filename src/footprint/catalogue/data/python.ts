import {
  build,
  buildTool,
  destroy,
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
  unclassified,
  valueMatches,
} from "../form.js";

const INSTALLING = `-r|--requirement=read -e|--editable= -U|--upgrade -q|--quiet -y|--yes --user --no-deps --dev --group= --extra=
  --all-extras --all-groups --frozen --locked --no-cache-dir`;

const installs = install("installs packages", { flags: INSTALLING });
const publishes = publish("publishes a package");
const lists = inspect("lists installed packages", {
  flags: "--format= -v|--verbose --files -l|--local -e|--editable --user --not-required -o|--outdated --tree",
  operands: /^\w[\w.-]*$/,
  cases: [["--outdated", query("compares installed packages with the index")]],
});
const runs = (flags = ""): Form =>
  build("runs a command in the project's environment", { flags, runs: { where: "project" } });
const downloadsProgram = install("downloads a program, and runs it", { runs: { where: "elsewhere" } });

/** uv starts the project's interpreter to ask it. */
const listsThroughPython = { ...lists, loads: [".venv"] };
const LISTING = "list, show, freeze, check, tree";

const PIP: Forms = {
  [LISTING]: lists,
  "index versions": query("reads about a package from the index", { operands: /^\w[\w.-]*$/ }),
  "install, sync, download, wheel, compile, uninstall": {
    ...installs,
    flags: `${INSTALLING} -t|--target=write --prefix=write --root=write --src=write -d|--dest=write -w|--wheel-dir=write`,
  },
};

const DJANGO = group(() => ({
  "test, check": buildTool("tests or checks the Django project"),
  makemigrations: build("writes migration files", { flags: "--check --dry-run --noinput|--no-input -n|--name=text" }),
  "showmigrations, sqlmigrate": { does: ["query", "build"], says: "reads the migrations' state", flags: "--plan" },
  "flush, reset_db": destroy("empties the database", { flags: "--noinput|--no-input" }),
  migrate: { cases: [[/ zero$/, destroy("undoes all of an app's migrations")]] },
  "shell, dbshell": { interprets: true },
}));

export const PYTHON: Forms = {
  "python|python3, pypy|pypy3": build("runs a module", {
    interprets: true,
    flags: "-BbEIOqsSuv -W=text -X=text",
    runs: { where: "project", after: ["-m"] },
    operands: "none",
    commands: () => ({ "manage.py|./manage.py|src/manage.py|backend/manage.py|app/manage.py": DJANGO }),
  }),
  "django-admin, manage.py": DJANGO,
  "pip|pip3": group(() => PIP, {
    flags: "--disable-pip-version-check --no-color",
    risky: "--python= -i|--index-url= --extra-index-url=",
  }),
  uv: group(
    () => ({
      run: runs(`-m|--module --frozen --locked --no-sync --extra= --all-extras --group= --all-groups --dev --no-dev --package=
        --all-packages --active -p|--python=`),
      pip: group(() => ({ ...PIP, [LISTING]: listsThroughPython })),
      lock: { ...installs, flags: `${INSTALLING} --check`, cases: [["--check", build("checks the lock file")]] },
      venv: { ...installs, flags: "-p|--python=text --seed", operands: "write" },
      "sync, add, remove, tool install, tool upgrade, python install": installs,
      "tool run": downloadsProgram,
      "tree, build, format": build("resolves, builds or formats the project", {
        flags: "--frozen --locked --depth= --wheel --sdist --check",
      }),
      "python list, python dir, tool list, tool dir, cache dir": listsThroughPython,
      publish: publishes,
      "auth token": reveal("prints a token"),
    }),
    { flags: "-q|--quiet --offline --no-progress --directory=enter --project=" },
  ),
  uvx: downloadsProgram,
  pipx: group(() => ({ run: downloadsProgram, "install, upgrade, inject": installs, list: lists })),
  "poetry, pdm, pipenv, hatch, rye, pixi": group(
    () => ({
      run: runs(),
      "install, add, remove, update, sync, lock": installs,
      "show, list, graph, check, build, test, fmt, env info, env list": build("checks or builds the project", {
        flags: "--tree --lock --path",
      }),
      publish: publishes,
    }),
    { flags: "-q|--quiet -C|--directory=enter", loads: [".poetry"] },
  ),
  "conda, mamba, micromamba": group(() => ({
    run: runs("-n|--name=text --no-capture-output"),
    "list, info, env list": lists,
    "install, create, update, env create, env update": installs,
    "env remove": destroy("deletes an environment"),
  })),
  twine: group(() => ({ upload: publishes, check: buildTool("checks a package") })),
  // `--output` is pytest-playwright's, `--pastebin` uploads the results, and `--debug a.py` overwrites that file.
  "pytest|py.test": buildTool(
    "runs tests",
    "-k=text -m=text -p=text -W=text -r=text -qvxs --co --output=write --junit-xml|--junitxml=write --log-file=write",
    {
      risky: "--basetemp=write --debug=write --pastebin= -o|--override-ini= --tx= --pdbcls=",
      cases: [emptiesFolder("--basetemp --output")],
    },
  ),
  "json.tool": build("prints JSON", { flags: "--indent= --sort-keys --no-ensure-ascii", operands: "none" }),
  "unittest, doctest": buildTool("runs tests", "-k=text"),
  "tox, nox": build("runs the project's checks", {
    flags: "-q|--quiet -v|--verbose -p|--parallel -e|-s|--session=text",
    operands: "none",
    cases: [
      [
        ({ values }) =>
          values("-e").some(
            (name) =>
              typeof name !== "string" || !/^((py[\d.]*|tests?|lint|type|typing|mypy|format|docs),?)+$/.test(name),
          ),
        unclassified,
      ],
    ],
  }),
  "mypy, pyright, basedpyright, pylint, flake8, pyflakes, pycodestyle, bandit, vulture, codespell, yamllint, py_compile, compileall":
    buildTool("checks code", "", { risky: "--install-types", launches: "--init-hook= --python-executable=" }),
  "black, isort, autopep8, yapf": formatter("--check|--check-only --diff"),
  "ruff, ty, pyrefly": group(() => ({
    check: buildTool(
      "lints code",
      "--fix --fix-only --add-noqa? --add-ignore? -o|--output-file=write --cache-dir=write",
      rewriting("--fix --fix-only --add-noqa --add-ignore"),
    ),
    format: formatter("--check --diff", "--cache-dir=write"),
  })),
  coverage: group(() => ({
    run: build("measures a module's coverage", {
      flags: "--branch --source= -a|--append -p",
      operands: "none",
      runs: { where: "project", after: ["-m"] },
    }),
    "report, html, xml, json, combine": buildTool("reports coverage"),
  })),
  "pre-commit, prek": group(() => ({ run: buildTool("runs the project's checks") })),
  lefthook: group(() => ({
    run: build("runs the project's checks", { flags: "--all-files", operands: /^pre-(commit|push)$/ }),
  })),
  mkdocs: group(() => ({
    build: buildTool("builds the documentation", "-d|--site-dir=write", { cases: [emptiesFolder("-d")] }),
    "gh-deploy": publish("publishes the documentation"),
  })),
  "sphinx-build": buildTool("builds the documentation", "-M=text", {
    cases: [[valueMatches("-M", /^clean$/), unclassified]],
  }),
  "source|.": {
    interprets: true,
    cases: [[/^(\S*\/)?(\.?venv|\.?env)[\w.-]*\/bin\/activate$/, build("activates a virtual environment")]],
  },
};

export const EXAMPLES = {
  inspect: ["python3.12 --version", "pip list", "pip3 show six", "uv pip freeze"],
  query: ["pip list --outdated"],
  build: [
    "pytest -q tests/a.py::test_b -k 'not slow'",
    "uv run --frozen pytest",
    "python3 -m mypy src",
    "python manage.py test shop",
    ".venv/bin/ruff check --fix .",
    "source .venv/bin/activate",
    "tox -e py312",
    "python manage.py makemigrations --check",
  ],
  install: ["pip install -r requirements.txt", "uv sync", "poetry add six"],
  publish: ["twine upload dist/a.whl", "uv publish"],
  destroy: ["python3 manage.py flush --noinput", "mkdocs build -d src"],
  "incomplete destroy, perhaps build": ["pytest --basetemp=src"],
  "incomplete build": [
    "lefthook run deploy",
    "pytest --pastebin=all",
    "pytest --debug tests/a.py",
    "uv run --with six pytest",
    "python -c 'x' -m pytest",
  ],
  incomplete: ["python script.py", "source setup.sh", "tox -e release", "sphinx-build -M clean docs src"],
};
