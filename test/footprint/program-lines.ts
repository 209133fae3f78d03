// Commands for real programs, made from pieces. In a piece, a capital word in <> stands for one of its choices.
import fc from "fast-check";

const list = (text: string) => text.trim().split(/\s*\n\s*|\s+\|\s+/);
const letters = (text: string) => [...text];

const CHOICES = {
  FILE: list(`a.ts | b.txt | .env | src/a.ts | private/a | docs/link | out/a | ../outside/a | forced.log | src/../.env
    a | out/../ws/b.txt | -`),
  DIR: list(
    ". | . | src | private | docs | docs/folder | docs/folder/.. | .. | out | one | two | build | src/ | ../plain",
  ),
  NEW: list(`new | new | src/new | b.txt | docs/link | out/new | ../outside/new | .git/config | ../home/.bashrc | x/../y
    ../outside/n/../../ws/x | x/y/z | private/n/./../../z`),
  GLOB: list(`'*.ts' | '*.py' | '.*' | '*' | '' | '!*.ts' | '!.env' | .env | a | 'src/' | '*.{ts,md}' | private | '[ab]*'
    '^a' | '**/a' | '*.log' | '?env' | .shown | deep | 'src/*'`),
  SPEC: list(`<DIR> | <FILE> | <GLOB> | :/ | :/private | ':(top)private' | ':!src' | ':(icase)PRIVATE' | '../*a'
    'priv*' | ':!/src'`),
  OBJECT: list(`HEAD | HEAD:private/a | HEAD:./a.ts | HEAD:../private/a | :private/a | :0:private/a | HEAD:forced.log
    'HEAD^{/x}:private/a' | 'HEAD@{2099-01-01 10:00:00}:private/a' | HEAD:private | HEAD: | HEAD:src`),
  // Without f and F, with which tail never ends, and Q, with which ugrep waits for keys.
  L: letters("abcdeghijklmnopqrstuvwxyzABCDEGHIJKLMNOPRSTUVWXYZ0123"),
  PATH: ["<FILE>", "<DIR>"],
  URL: list(`@/a | @/a | @/x/b.txt | '@/x\\b.txt' | '@/x?y/b.txt' | '@/x#/b.txt' | '@/{a,b.txt}' | @/x/ | @/b%2etxt | @/x/..
    '@/[1-2]' | @/named | '@/b.txt?v=1'`),
  SCRIPT:
    list(`p | 1d | s/K/x/ | 's/K/x/w <NEW>' | 'w <NEW>' | '1r private/a' | 'R .env' | '1e marker' | 's/.*/marker/e'
    '1{p;W <NEW>⏎}' | 'a x;w <NEW>' | 'y/K/w/' | ':a;w <NEW>' | 'b;w <NEW>' | 's/[/]/x/w <NEW>' | 'v;e marker' | '#n⏎w <NEW>'`),
};

/** Slots in order, each with the least and the most pieces that it takes. */
type Shape = [pieces: string, least?: number, most?: number][];

const ANY_FLAG = "-<L> | -<L><L>";
const GREP: Shape = [
  ["grep"],
  [
    `${ANY_FLAG} | -r | -r | -R | -2 | -n | -A 1 | --include=<GLOB> | --exclude=<GLOB> | --exclude-dir=<GLOB> | -d recurse
     --group-separator | --label x | --color | -f <FILE> | --exclude-from=.gitignore | --rec | -e K`,
    0,
    3,
  ],
  ["K"],
  ["<DIR> | <PATH>", 0, 2],
];
const GIT = "git | git | git -C src | git -C docs/folder | git --no-pager | git -C ../plain";
const OUTPUT = "--output=<NEW> | --output <NEW> | --grep --output=<NEW> | --decorate-refs -S --output=<NEW>";

export const SHAPES: Record<string, Shape[]> = {
  grep: [GREP],
  ugrep: [GREP],
  rg: [
    [
      ["rg"],
      [
        `${ANY_FLAG} | --hidden | -u | -uu | -L | --no-ignore | --no-ignore-vcs | -g <GLOB> | --iglob <GLOB> | -t py | -T py
         --files | -f <FILE> | --pre marker | --pre=marker | --ignore-file .gitignore | -n`,
        0,
        2,
      ],
      ["K"],
      ["<DIR> | <DIR> | <PATH>", 1, 2],
    ],
  ],
  git: [
    [
      [GIT],
      ["grep"],
      [`${ANY_FLAG} | -n | --cached | --untracked | --no-index | -Omarker | -nOmarker | --open=marker | -e K`, 0, 1],
      ["K"],
      ["<OBJECT> | <SPEC> | -- <SPEC> | HEAD -- <SPEC> | -- <SPEC> <SPEC>", 0, 1],
    ],
    [[GIT], ["show | show | cat-file -p | cat-file blob | show --stat"], ["<OBJECT>", 1, 2]],
    [
      [GIT],
      ["diff | diff | diff --no-index | diff -R | diff --"],
      ["<DIR> <DIR> | <PATH> <PATH> | one two | <OBJECT> <OBJECT>"],
    ],
    [
      [GIT],
      ["log | diff | show | shortlog HEAD | blame | status | ls-files | rev-list HEAD | whatchanged | stash list"],
      [`${OUTPUT} | --stat | -1 | --oneline | -L1,1:private/a | --contents <FILE>`, 0, 2],
      ["<FILE> | -- <FILE>", 0, 1],
    ],
    [
      [
        `git -c core.fsmonitor=marker status | git -c alias.x=!marker x | git fetch --upload-pack=marker . | git ls-remote --upl marker .
         git archive -o <NEW> HEAD | git config core.pager marker | git config --global user.name B | git init -q <NEW>
         git push --receive-pack marker . HEAD:x | git clone -q -u marker . new | git format-patch -1 -o ../outside`,
      ],
    ],
  ],
  sed: [
    [
      ["sed"],
      [`${ANY_FLAG} | -n | -i | -i.bak | -i'../*' | -s | --in-place=x | --follow-symlinks | -f run.sed | --in`, 0, 2],
      ["<SCRIPT> | -e <SCRIPT> | -e <SCRIPT> -e <SCRIPT> | --expr=<SCRIPT>"],
      ["<FILE>", 1, 2],
    ],
  ],
  find: [
    [
      ["find | find | find -L | find -H"],
      ["<DIR>", 0, 2],
      [
        "-name <GLOB> | -iname <GLOB> | -type f | -type l | ! -name <GLOB> | -name a -o | -maxdepth 1 | -newer <FILE> | -used 1 -o",
        0,
        2,
      ],
      [
        `-print | -delete | -fprint <NEW> | -fprintf <NEW> %p | -fls <NEW> | -exec cat {} + | -exec grep K {} ';' | -exec marker ';'
         -execdir cat {} + | -exec cp {} src ';' | -exec sed -i p {} + | -exec head {}/a ';'`,
        1,
        2,
      ],
    ],
  ],
  tree: [
    [
      ["tree"],
      [
        `${ANY_FLAG} | -L 1 | -L1 | -L1o <NEW> | -Lo 1 <NEW> | -o <NEW> | -o new | -o src/<L> | -ao <NEW> | -I <GLOB> | -P1o x <NEW> | -R -L 1 -H .`,
        1,
        2,
      ],
      ["<DIR>", 0, 1],
    ],
  ],
  curl: [
    [
      ["curl -s"],
      [
        `-O | -O | -O | -o <NEW> | -Lo <NEW> | --create-dirs -o <NEW> | -D <NEW> | -OJ | --output-dir <DIR> -O | --remote-name-all
         -o '#1' | -H @<FILE> | -d @<FILE> | -T <FILE> | -w @<FILE> | -K curl.cfg | --etag-save <NEW> | -c <NEW> | -G | -I
         -H 'A: b' | -H $'A: b\\r\\n\\r\\nDELETE /a HTTP/1.1\\r\\nHost: a' | -A $'a\\r\\n\\r\\nDELETE /a HTTP/1.1\\r\\nHost: a'`,
        1,
        2,
      ],
      ["<URL>"],
    ],
  ],
  coreutils: [
    [
      [
        "cat | head | tail | tac | nl | wc | cut -c1-30 | paste | comm | join | fold | od | base64 | cmp | diff | diff -r | sha1sum",
      ],
      [ANY_FLAG, 0, 1],
      ["<FILE> | <PATH>", 1, 2],
    ],
    [
      ["sort | sort | shuf | uniq"],
      [
        `${ANY_FLAG} | -o <NEW> | -uo <NEW> | --out=<NEW> | --random-source -k -o <NEW> | -S 0 --compress-program=marker`,
        0,
        2,
      ],
      ["<FILE> | <FILE> <NEW>"],
    ],
    [
      ["mkdir -p | mkdir -p | mkdir | touch | tee | truncate -s 0 | rm | rm -r | rmdir -p | install -d"],
      [ANY_FLAG, 0, 1],
      ["<NEW> | <NEW> | <PATH>", 1, 2],
    ],
    [
      ["cp | cp -r | cp -a | mv | ln -sf | install -D"],
      [`${ANY_FLAG} | -T | -t <DIR> | --parents | -b | -S .x`, 0, 1],
      ["<PATH> | <DIR>/.", 1, 2],
      ["<NEW> | <DIR>"],
    ],
  ],
};

const START = ["", "", "", "", "cd src && ", "cd ../plain && "];

/** `origin` takes the place of `@` in a URL. */
export function programLines(shapes: Shape[], origin: string): fc.Arbitrary<string> {
  return fc.noBias(fc.gen()).map((gen) => {
    const pick = (choices) => choices[gen(fc.nat, choices.length - 1)];
    const fill = (piece) => piece.replace(/<([A-Z]+)>/g, (_, name) => fill(pick(CHOICES[name])));
    const pieces = pick(shapes).flatMap(([choices, least = 1, most = least]) =>
      Array.from({ length: least + gen(fc.nat, most - least) }, () => fill(pick(list(choices)))),
    );
    return (
      pick(START) +
      pieces
        .join(" ")
        .replaceAll("⏎", "\n")
        .replace(/(?<=[ '])@(?=\/)/g, origin)
    );
  });
}
