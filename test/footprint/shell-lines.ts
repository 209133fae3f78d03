import fc from "fast-check";

/** The stand-ins. No generated line has an absolute path, or a loop that does not end. */
export const PROGRAMS = ["one", "two", "fails"];

const pick = fc.constantFrom;
const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const join = (parts: fc.Arbitrary<string>[], glue = "") => fc.tuple(...parts).map((all) => all.join(glue));
const shape = (templates: string[], ...holes: fc.Arbitrary<string>[]) =>
  fc
    .tuple(pick(...templates), ...holes)
    .map(([template, ...fills]) => template.replace(/%(\d)/g, (_, at) => fills[at] as string));

const program = pick(
  ...PROGRAMS,
  "o'n'e",
  '"two"',
  "\\one",
  "t\\\nwo",
  "$'\\x6fne'",
  "command one",
  "builtin command two",
);
const plainWord = pick(
  ...["x", "'a b'", '"a;b"', "a\\ b", "a#b", "''", "-f", "~", "~/x", "k=~/x", "'~'", "{a,b}c", "{1..3}", "{a}", "x{,}"],
  ...[
    "*.in",
    "?.in",
    "d/*.in",
    "*/c.in",
    ".h*",
    "'*'",
    "[ab].in",
    "none*",
    "$v",
    '"$v"',
    "${v}x",
    "$((1+2))",
    "$PWD",
    "'$(two)'",
  ],
);
const target = pick(
  "f",
  "'g h'",
  "d/f",
  "../f",
  "link/f",
  "link/../f",
  "~/f",
  '"$v"',
  "$v.out",
  "f{1..1}",
  "a.i?",
  "$PWD/p",
);
const redirect = shape(
  [">%0", ">>%0", "2>%0", "&>%0", ">|%0", "<>%0", ">&%0", "3>%0", "2>&1", "<a.in", "<missing"],
  target,
);
const stateChange = pick(
  ...[
    "cd d",
    "cd ..",
    "cd link",
    "cd link/..",
    "cd -P link",
    "cd missing",
    "cd",
    "pushd d",
    "popd",
    "command cd d",
    "cd d >d/no/f",
  ],
  ...[
    "v=p",
    "v=q",
    "v+=r",
    "v='s t'",
    "export v=u",
    "unset v",
    "read v <a.in",
    "printf -v v w",
    "local v=l",
    ": ${v:=z}",
    "v=y :",
  ],
  ...["((v=1))", "break", "continue", "exit", "return", "true", "false", "HOME=$PWD"],
);

export const { lines } = fc.letrec<Record<"lines" | "word" | "simple" | "compound", string>>((tie) => ({
  word: fc.oneof(
    { maxDepth: 2, depthIdentifier: "line" },
    { weight: 5, arbitrary: plainWord },
    {
      weight: 1,
      arbitrary: shape(
        ["$( %0\n)", '"a$( %0\n)"', "<( %0\n)", "${u:-$( %0\n)}", '"${u:-`two`}"', "`one \\`two\\``"],
        tie("lines"),
      ),
    },
  ),
  simple: fc.oneof(
    shape(
      ["%0 %1", "%0 %1 %2", "%3 %0 %1", "%0 %1 %3", "w=%1 %0 %2", "%0 <<<%1", "%3"],
      program,
      tie("word"),
      plainWord,
      redirect,
    ),
    shape(["%0 %1"], program, redirect),
    stateChange,
  ),
  compound: fc.oneof(
    shape(
      [
        ...["( %0\n)", "{ %0\n}", "{ %0\n} >o", "! { %0\n}", "time { %0\n}", "{ %0\n} & wait", "{ %0\n} | { %1\n}"],
        ...[
          "if %0\nthen %1\nfi",
          "if fails; then %0\nelse %1\nfi",
          "for v in m n; do %0\ndone",
          "for v in *.in; do %0\ndone",
        ],
        ...["for ((i=0; i<2; i++)); do { %0\n}; i=2; break; done", "while read -r k; do %0\ndone <<<$'1\\n2'"],
        ...["case x in y) %0\n;; x) %1\n;; esac", "case x in x) %0\n;& y) %1\n;; esac", "[[ -n $( %0\n) ]]"],
        ...["{ one <<E\n$( %0\n)\nE\n}", "{ one <<'E'\n$(two)\nE\n%0\n}", "{ one # ; two\n%0\n}"],
      ],
      tie("lines"),
      tie("lines"),
    ),
    shape(["{ fn() { %0\n}; %1; fn; }"], tie("simple"), stateChange),
    tie("lines").map((line) => `bash -c ${quote(line)}`),
  ),
  lines: fc.oneof(
    { maxDepth: 2, depthIdentifier: "line" },
    join([tie("simple"), pick("; ", " && ", " || ", "\n", " | "), tie("simple")]),
    join([stateChange, pick("; ", " && ", " || "), tie("simple"), pick("; ", " && "), tie("simple")]),
    join([tie("simple"), pick("; ", " && "), tie("compound"), pick("; ", " && ", " || "), tie("simple")]),
  ),
}));

const piece = pick(
  ...[
    "a",
    "b",
    "1",
    " ",
    " ",
    ",",
    "..",
    "{",
    "}",
    "{a,b}",
    "'",
    "''",
    '"',
    '""',
    "\\",
    "\\\n",
    "$",
    "$v",
    "${v}",
    "${u:-",
    "${v#",
    "${v/",
  ],
  ...[
    "$(",
    ")",
    "$(two)",
    "`",
    "`two`",
    "$'",
    "#",
    "~",
    "=",
    ":",
    "*",
    "?",
    "[",
    "]",
    "!",
    "-",
    ";",
    "\n",
    "two",
    ">",
    "E",
    "\nE",
    "\t",
    "(",
    "\ntwo\n",
    "<<E\n",
    "\nE\n",
  ],
);

export const oddWords = fc
  .tuple(
    pick(
      "%",
      '"%"',
      '"${u:-%}"',
      "${u:-%}",
      "{%,c}",
      "<<E\n%\nE",
      "$(one %)",
      "$(one <<E\n%\nE\n)",
      "<<-'E'\n%\nE",
      "`one %`",
      "$((%))",
      "${v:%}",
    ),
    fc.array(piece, { minLength: 1, maxLength: 7 }),
  )
  .map(([frame, pieces]) => `v=x; one ${frame.replace("%", () => pieces.join(""))}`)
  // `${v/` brings the only slash, which must not start a path.
  .filter((line) => !/>.*\//s.test(line))
  // We let such a glob match `..`, as bash did before 5.2.
  .filter((line) => !/\..*[*?[]/s.test(line));

/** `i` runs `two` wherever it is evaluated as arithmetic, and `g` wherever it is taken for a glob. */
const TRAPS = "v=abc; e=; n=2; i='psvar[$(two)1]'; g='*(e:two:)'; ";

const zshPiece = pick(
  ...["$v", "$v", "$e", "$n", "$g", "$i", "$", "${", "${v", "${u:-", "}", "}", "{", "{", ",", "..", ".", "$#", "$?"],
  ...["[i]", "[1]", "[", "]", ":u", ":h", ":s/a/b/", ":", "=", "=one", "~", "^", "+", "#", "!", "&", "|", "-", "%"],
  ...["v", "g", "i", "a", "c", "1", "3", "0", "a.in", "*", "?", "(e:two:)", "(two)", "(e)", "(", ")", "<1-2>", "<->"],
  ...["'", "''", '"', '""', "\\", "\\\n", " ", "$'\\x41'", "$'\\c'", "$'\\0'", '$"a"', "é", ";", "\n"],
);
const zshWord = fc.array(zshPiece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
const evaluated = pick("i", "$i", '"$i"', "'psvar[$(two)1]'", "v=7", "1", "$n", "$((n))", "v");
const special = pick(
  ...["v", "k", "COLUMNS", "SHLVL", "path", "match", "argv", "status", "prompt", "psvar", "options", "functions"],
  ...["commands", "aliases", "NULLCMD", "cdpath", "reply", "_", "1", "watch", "signals", "history", "pipestatus"],
);

export const zshLines = fc
  .oneof(
    {
      weight: 4,
      arbitrary: shape(
        [
          ...[
            "one %0",
            "one %0",
            "one %0 %1",
            'one "%0"',
            "one {%0,%1}",
            "one {%0..%1}",
            'one "${u:-%0}"',
            "one ${u:-%0}",
          ],
          ...["one ${v%0}", "one ${%0}", 'k=%0; one "$k"', 'export k=%0; one "$k"', "k=(%0); one", "one <<E\n%0\nE"],
          ...["one >%0", "one x%0>f", "one <<<%0", "[[ a == %0 ]]; one", "[[ a =~ %0 ]]; one", "[[ -n %0 ]]; one"],
          ...["case %0 in %1) one;; esac", 'for k in %0; do one "$k"; done', "%0 one", "{ one %0\n}", "one $((%0))"],
          ...["one $(one <<E)%0\n%1\nE", "one <<%0\n%1\ntwo\n%0", "one ${v/%0/%1}", 'one "${v#%0}"', 'one "`one %0`"'],
          ...["one $[%0]", "one [%0]*", "one x&%0", "one %0 >f", "((%0)); one", "fn() { one %0; }; fn"],
        ],
        zshWord,
        zshWord,
      ),
    },
    {
      weight: 1,
      arbitrary: shape(
        [
          ...[
            "printf %d %0",
            "printf '%s%d' %0 %1",
            "printf '%*s' %0 %1",
            "printf '%2$d' %0 %1",
            "printf '\\u0025d' %0",
          ],
          ...[
            "printf '%\\x64' %0",
            "printf -v k %d %0",
            "test -t %0",
            "[[ -t %0 ]]",
            "[ %0 -eq 1 ]",
            "shift %0",
            "(exit %0)",
          ],
          ...["for k in 1; do break %0; done", "read -t %0 k <a.in", "read -n %0 k <a.in", "((k=1)); k=%0", "wait %0"],
          ...[
            "for ((k=0; k<1; k++)); do :; done; for k in %0; do :; done",
            "typeset -F k=%0",
            "integer k=%0",
            "umask %0",
          ],
          ...["repeat %0 one", "print -f %d %0", "((k=1)); k=%0 :", "ulimit -c %0", "getopts a v %0", "echo %0"],
        ].map((line) => `${line}; one $v`),
        evaluated,
        evaluated,
      ),
    },
    {
      weight: 1,
      arbitrary: shape(
        [
          "%0=%1",
          "%0=(one two)",
          "%0[1]=%1",
          "%0=%1 one",
          "export %0=%1",
          "for %0 in %1; do :; done",
          "read %0 <a.in",
        ].map((line) => `${line}; [[ x =~ (x) ]]; one "$%0" >f`),
        special,
        evaluated,
      ),
    },
    {
      weight: 1,
      arbitrary: shape(
        ["%0; one $v >f", "%0\none $v >f"],
        pick(
          ...[
            "cd d && one &\nwait",
            "v=b && cd d &\nwait",
            "command cd d",
            "time -p cd d",
            "time cd d",
            "chdir d",
            ": | cd d",
          ],
          ...[
            "noglob two",
            "- two",
            "nocorrect two",
            "one &!two",
            "one >! g",
            "one >>!g",
            "one >&2-",
            "one 2>&g",
            "one 12>g",
          ],
          ...[
            "one 2&>g",
            "one >g >h",
            "one >*.in",
            "{two}",
            "fn() { trap 'cd d' EXIT; }; fn",
            "chpwd() { v=b; }; cd d",
          ],
          ...[
            "setopt globsubst; one $g",
            "set -o globsubst; one $g",
            "emulate sh -c two",
            "one $(: <<E\nE) '\n$(two)\nE\n) #'",
          ],
        ),
      ),
    },
  )
  .map((line) => TRAPS + line)
  // A slash after a redirect could start an absolute path, and such a glob could match `..`.
  .filter((line) => !/>.*\/|\.[^ ]*[*?[]/s.test(line.slice(TRAPS.length)));
