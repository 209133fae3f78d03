import { expect, it } from "vitest";
import { makeWorkspace, rows } from "../policy/workspace.js";

const { level } = makeWorkspace();

// Each line that asks does something in zsh that it does not do in bash. Open mode leaves no other reason to ask.
it.each(
  rows(String.raw`
  ask   x=abc; i='psvar[$(touch m)]'; echo $x[i]
  ask   x=abc; i='psvar[$(touch m)]'; echo "$#x[i]"
  ask   x=abc; i='psvar[$(touch m)]'; cat <<E⏎$x[i]⏎E
  ask   f=.en; cat $f:s/n/nv/
  ask   f=.env.x; cat "$f:r"
  ask   g='*(e:touch m:)'; echo $~g
  ask   f=.env; cat $=f
  ask   echo §{(e)x}
  ask   echo §{x:-src(e:'touch m':)}
  ask   echo §{x:-{a} #$(touch m)}
  ask   [[ a =~ =(touch m) ]]
  ask   =touch m
  ask   cat =ls
  ask   cat ~"/ws/.env"
  ask   cat ''~/ws/.env
  ask   cat k=~/../../.env
  ask   cat $'.env\0x'
  ask   cat .env\
  ask   cat ***/a
  ask   cat .en{v..v..0}
  ask   cat key<->.pem
  ask   echo x >! holdpoint.yaml
  ask   echo x >&2-
  ask   cp src/a.ts private 2&>log
  ask   cp src/a.ts private {x} >log
  ask   true &!touch m
  ask   1=a touch m
  ask   printf %d 'psvar[$(touch m)]'
  ask   printf '%s %*s' a "$X" b
  ask   test -t 'psvar[$(touch m)]'
  ask   exit 'psvar[$(touch m)]'
  ask   read -t 'psvar[$(touch m)]' x
  ask   COLUMNS=i ls
  ask   ((n = 1)); n='psvar[$(touch m)]'
  ask   functions[1]='touch m'; 1
  ask   commands=(ls ./x); ls
  ask   match=src/a.ts; [[ .env =~ (.*) ]]; cat $match
  ask   cdpath=(..); cd ws; cat .env
  ask   setopt globsubst
  ask   set -o globsubst
  ask   emulate sh -c 'touch m'
  ask   chpwd() { cat a; }; cd private/..
  ask   echo x | apply_patch <<E⏎*** Begin Patch⏎*** End Patch⏎E
  ask   zsh -o globsubst -c ls
  deny  noglob touch m
  deny  repeat 2 touch m
  deny  - touch m
  deny  zsh -oshwordsplit -c 'touch m'
  deny  dd if=~/ws/.env
  allow zsh -fc 'ls src && git status'
  allow f=src/a.ts; echo "$f:12" §{f}:h "§{f}[1]" "$f: x" '$f[1]' "cost: 5$"
  allow echo === a=b = {} {a,b} HEAD@{1} $'a\tb\033[0m'
  allow printf '%s: %d\n' "$X" 3 b $((1 + 2))
  allow rc=$?; exit $rc
  allow for ((i = 0; i < 2; i++)); do echo $i; done; i=0
  allow [[ $X =~ ^(a|b)$ ]] && echo "§{X:-(none)}"
  allow options=-l; set -o noclobber
  `),
)("%s: %s", async (expected, command) => {
  expect(await level({ mode: "open", deny: ["Read(.env)", "Shell(touch *)"] }, command)).toBe(expected);
});

it.each([
  ["cd src && true & cat ../.env", "deny"],
  ["command cd src && cat .env", "deny"],
])("judges what follows in both shells' folders: %s", async (command, expected) => {
  expect(await level({ mode: "open", deny: "Read(./.env)" }, command)).toBe(expected);
});
