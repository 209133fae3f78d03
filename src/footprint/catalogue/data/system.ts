// The machine's own programs, on Linux and macOS. Those whose paths are followed also have a table in `programs/`.
import { knownPrefix } from "../../programs/reading.js";
import { isBuildVariable, isHarmlessVariable, seemsSecret } from "../../variables.js";
import {
  anyMatches,
  build,
  type Call,
  destroy,
  destroyRemote,
  type Form,
  type Forms,
  group,
  inspect,
  publish,
  query,
  reveal,
  unclassified,
  valueMatches,
} from "../form.js";

const diskLookups = (says: string, flags: string, operands: Form["operands"] = "none"): Form =>
  inspect(says, { flags, operands });
const PRINTS_ENVIRONMENT = reveal("prints the environment, with any tokens in it");
const SENDING =
  "-d|--data|--data-ascii|--data-binary|--data-raw|--data-urlencode|--json=text -F|--form=text -T|--upload-file=";

/** BSD's `e` adds each process's environment, as does `-E` on macOS. Linux takes `-axe` and `-auxe` for BSD's flags. */
function showsEnvironments({ has, operands, values }: Call): boolean | undefined {
  if (has("-E") || (has("-e") && has("-x -v -r"))) return true;
  return (
    anyMatches([...operands, ...values("-u")], /^[auxwfjlrmvc]*e[auxwfjlrmvce]*$/) || anyMatches(values("-o -O"), /env/)
  );
}

function listsVariables({ operands }: Call): boolean | undefined {
  if (operands.some((word) => /^\w+=/.test(knownPrefix(word)))) return false;
  return operands.length === 0 || anyMatches(operands, /^-[px]+$/);
}

function setsUpBuild({ operands }: Call): boolean {
  return operands.length > 0 && operands.every((word) => isBuildVariable(word) || isHarmlessVariable(word));
}

const wrapper = (leading = 0): Form => ({ runs: { where: "unseen", leading } });

export const SYSTEM: Forms = {
  ps: {
    ...diskLookups(
      "lists processes",
      "-AadefFHhjlLmMrTvwx -o|--format=text -O=text -p|--pid=text --ppid=text -u=text -U=text -C=text -g= -t= --sort=text --no-headers --forest -E",
      /^[auxwfjlrmvce]+$|^[\d,]+$/,
    ),
    cases: [[showsEnvironments, PRINTS_ENVIRONMENT]],
  },
  "pgrep, pidof": diskLookups("finds processes", "-acfilnovx -u=text -U=text -P=text", "text"),
  lsof: diskLookups(
    "lists open files and ports",
    "-anPtlUw -i?text -s?text -p=text -c=text -u=text",
    /^(tcp|udp)?:\d+([,-]\d+)*$/i,
  ),
  "ss, netstat": diskLookups("lists sockets", "-46alnprstuvx"),
  "uptime, free, vm_stat, lscpu, lsblk, lsb_release, groups, tty, locale, cal, who": diskLookups(
    "describes this machine",
    "-abghmrs",
  ),
  sw_vers: { ...diskLookups("describes this machine", "-productName -productVersion -buildVersion"), oneDash: true },
  getconf: diskLookups("prints a system setting", "", /^\w+$/),
  whereis: diskLookups("finds a program", "", /^[\w.+-]+$/),
  sysctl: diskLookups("prints a system setting", "-n", /^(hw|machdep|kern|kernel|vm)\.[\w.]+$/),
  md5: diskLookups("prints checksums", "-qr", "read"),
  "fd|fdfind": {
    ...inspect("lists files"),
    flags: `-H|--hidden -I|--no-ignore -u|--unrestricted -i|--ignore-case -s|--case-sensitive -g|--glob -F|--fixed-strings
      -a|--absolute-path -p|--full-path -0|--print0 -d|--max-depth= -t|--type=text -e|--extension=text -E|--exclude=text -S|--size=
      --changed-within= --max-results= -c|--color=`,
    runs: { where: "unseen", after: ["-x", "-X", "--exec", "--exec-batch"] },
  },
  // Its expressions can read files and the environment, so only a plain path is known.
  yq: { interprets: true, flags: "-r", cases: [[/^\.[\w.[\]-]*( [^-]\S*)*$/, inspect("reads from a YAML file")]] },
  printenv: {
    ...PRINTS_ENVIRONMENT,
    operands: "text",
    cases: [
      [
        ({ operands }) =>
          operands.length > 0 && operands.every((name) => typeof name === "string" && !seemsSecret(name.toUpperCase())),
        inspect("prints a variable"),
      ],
    ],
  },
  "env, set": { interprets: true, cases: [[/^(-0|--null)?$/, PRINTS_ENVIRONMENT]] },
  export: {
    interprets: true,
    operands: "text",
    cases: [
      [listsVariables, PRINTS_ENVIRONMENT],
      [setsUpBuild, build("sets variables for a build")],
    ],
  },
  "declare, typeset": { interprets: true, cases: [[listsVariables, PRINTS_ENVIRONMENT]] },
  systemctl: group(
    () => ({ "status, is-active, is-enabled, list-units": diskLookups("shows services' state", "", "text") }),
    { flags: "--user --no-pager" },
  ),
  tmux: group(
    () => ({ "list-sessions|ls, list-windows|lsw, list-panes|lsp": diskLookups("lists terminals", "-a -t=text") }),
    { interprets: true },
  ),
  crontab: { flags: "-r", cases: [["-r", destroy("deletes every scheduled job")]] },
  "apt|apt-get, dnf, yum, apk, pacman": group(
    () => ({ "install, add, upgrade": { does: ["install"], says: "installs packages" } }),
    { flags: "-y|--yes -q" },
  ),
  brew: group(() => ({
    "list|ls, leaves, config": inspect("lists what is installed", {
      flags: "-1 --versions --formula --cask --pinned",
      operands: /^[\w@+-][\w@.+-]*(?<!\.rb)$/,
    }),
    "info|abv, search, outdated, deps, uses, desc": query("reads about packages", {
      flags: "--formula --cask --json? --tree --installed -v|--verbose",
      operands: /^[\w@+-][\w@.+-]*(?<!\.rb)$/,
    }),
    "services list": inspect("lists services"),
    "install, reinstall, upgrade, tap, bundle": {
      does: ["install"],
      says: "installs packages",
      flags: "--formula --cask",
    },
    "uninstall|remove|rm": unclassified,
  })),

  rm: {
    flags: "-r|-R|--recursive -f|--force -d|--dir -v|--verbose",
    cases: [["-r", destroy("deletes folders and all that is in them")]],
  },
  dd: { cases: [[/(^| )of=(?!\/dev\/null)/, destroy("overwrites a file or a device")]] },
  shred: destroy("overwrites files beyond recovery", { flags: "-fuvz -n=" }),
  find: {
    interprets: true,
    cases: [[({ operands }) => operands.includes("-delete"), destroy("deletes every file that it finds")]],
  },
  rsync: {
    flags: "--delete|--del|--delete-before|--delete-during|--delete-after|--delete-excluded --remove-source-files",
    cases: [
      ["--delete", destroy("deletes files that the source lacks")],
      [/ [^ /]+:\S*$/, publish("copies files to another machine")],
    ],
  },
  scp: { cases: [[/ [^ /]+:\S*$/, publish("copies files to another machine")]] },
  curl: {
    flags: `-X|--request=text ${SENDING} -G|--get -k|--insecure -o|--output= -H|--header=text -L|--location -u|--user=text`,
    cases: [
      [
        ({ has, values }) => (has("-d -F -T") && !has("-G")) || anyMatches(values("-X"), /^(POST|PUT|PATCH)$/i),
        publish("sends data to a server"),
      ],
      [valueMatches("-X", /^DELETE$/i), destroyRemote("asks a server to delete something")],
    ],
  },
  "cp, mv, chmod, chown, chgrp": { flags: "-R|-r|--recursive -f|--force" },
  ls: { flags: "-a|--all -R|--recursive" },
  sed: { interprets: true, flags: "-i|--in-place?" },

  direnv: group(() => ({ exec: { runs: { where: "elsewhere", leading: 1 } } })),
  nix: group(() => ({
    "develop, shell": { runs: { where: "elsewhere", after: ["-c", "--command"] } },
    run: { ...wrapper(1), does: ["install"], says: "downloads a program, and runs it" },
  })),
  "nix-shell": { runs: { where: "unseen", after: ["--run", "--command"] } },
  "asdf, rbenv, pyenv, nvm, fnm, volta, devbox, rustup": group(() => ({ "exec, run": wrapper() })),
  holdpoint: group(() => ({ exec: wrapper() })),
  "cross-env": { does: [], runs: { where: "project" } },
  [`corepack, watch, parallel, strace, ltrace, valgrind, xvfb-run, unshare, nsenter, runuser, pkexec, fakeroot, firejail, systemd-run,
    proxychains, torsocks, hyperfine, entr, xcrun, arch, noglob, nocorrect, chronic, faketime, eatmydata, numactl, prlimit,
    setpriv, gosu, su-exec, tini, dumb-init, bwrap, sshpass, concurrently, nodemon, watchexec, c8, nyc, shx`]:
    wrapper(),
  ssh: publish("runs a command on another machine", wrapper(1)),
  [`bash, sh, dash, ash, zsh, ksh, mksh, fish, csh, tcsh, nu, pwsh, powershell, cmd, eval, exec, trap, command, builtin,
    local, readonly, unset, shopt, sudo, doas, su, xargs, timeout, nice, ionice, nohup, stdbuf, time, setsid, chroot,
    taskset, chrt, flock, busybox, caffeinate, unbuffer, script, screen, at, ipython, ts-node, ruby, irb, perl, lua, luajit, r, rscript,
    julia, java, groovy, scala, osascript, tclsh, expect, awk, gawk, mawk, vi, vim, nvim, emacs, ed, ex, gdb, lldb`]: {
    interprets: true,
  },
  "gcc, g++, clang, cmake, ninja, javac, jq, rg, tar, openssl, wget, xcodebuild, claude, codex, gemini, opencode":
    unclassified,
  "glab, hg, svn, launchctl": group(() => ({})),
};

export const EXAMPLES = {
  inspect: [
    "ps aux",
    "ps -eo pid,etime,comm",
    "pgrep -fl node",
    "lsof -nP -iTCP:3000 -sTCP:LISTEN",
    "lsof -ti :3000",
    "sw_vers -productVersion",
    "printenv PATH",
    "fd -e ts",
  ],
  query: ["brew info jq"],
  build: ["export CGO_ENABLED=0 CI=1"],
  destroy: ["rm -rf build"],
  reveal: ["ps eww", "ps -E", "printenv", "printenv GITHUB_TOKEN", "printenv MYSQL_PWD", "env"],
  "incomplete publish": ["curl -s -d a=b https://example.com"],
  "incomplete destroy": ["rsync -a --delete a/ b/", "find . -name '*.pyc' -delete"],
  "incomplete inspect": ["sysctl -w vm.swappiness=1", "fd -x touch"],
  incomplete: ["tmux new-session -d x", "export CGO_ENABLED=0 CC=x"],
};
