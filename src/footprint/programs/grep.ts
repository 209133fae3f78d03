import type { Word } from "../../core/footprint.js";
import { expandBraces } from "../braces.js";
import type { TreeFilter } from "../tree.js";
import { afterFirst, filesOf, has, type Options, parseOptions, valuesOf } from "./options.js";
import { explicit, known, knownPrefix, type Program, reads } from "./reading.js";

const SHARED = `-A= -B= -C= -e= -m= -f=read --after-context= --before-context= --regexp= --max-count= --file=read --count
  --fixed-strings --ignore-case --invert-match --word-regexp --line-regexp --files-with-matches --files-without-match
  --only-matching --quiet --no-messages --byte-offset --line-number --with-filename --no-filename --null --text
  --line-buffered --help --version`;

const GREP = {
  permitted: `${SHARED} -abcEFGhHiIlLnoPqrRsTUvVwxyzZ# --extended-regexp --basic-regexp --perl-regexp --silent --null-data
    --recursive --dereference-recursive --include= --exclude= --exclude-dir= --exclude-from=read --binary-files=
    --color? --colour? --context= --label= --no-group-separator`,
  risky: { "-d= --directories=": "it may search folders", "-D= --devices=": "it may read devices" },
};

const RIPGREP = {
  permitted: `${SHARED} -.0abcFhHiIlLnNopPqsSuUvVwx -E= -g= -j= -M= -r= -t= -T= -d= --context= --color= --colors= --column
    --case-sensitive --smart-case --count-matches --files --follow --glob= --iglob= --heading --no-heading --hidden --json
    --max-columns= --max-columns-preview --max-depth= --max-filesize= --multiline --multiline-dotall --no-config
    --no-ignore --no-ignore-vcs --no-line-number --passthru --pcre2 --pretty --replace= --sort= --sortr= --stats --trim
    --threads= --type= --type-not= --type-list --unrestricted --vimgrep --encoding=`,
  risky: {
    "--type-add= --ignore-file=read": "it changes which files are searched",
  },
  runs: "--pre=program --hostname-bin=program -z --search-zip",
};

function filesSearched(options: Options): Word[] {
  return has(options, "-e", "--regexp", "-f", "--file", "--files") ? options.operands : afterFirst(options.operands);
}

function literals(words: Word[]): string[] | undefined {
  return words.length > 0 && words.every((word) => typeof word === "string") ? words : undefined;
}

/** ugrep's flags that run a program, or load or save its settings. */
const UGREP_RUNS = /^(--(filter|pager|view|config|save-config|query)|---|-[a-zA-Z]*Q)/;

/** GNU grep and ugrep agree on what these match. To ugrep, `!x` is an exception and an empty glob chooses all. */
function plainGlobs(words: Word[]): string[] | undefined {
  const globs = literals(words);
  return globs?.every((glob) => /^[\w*?.+@-]+$/.test(glob)) ? globs : undefined;
}

/**
 * Claude Code's `grep` is ugrep. That searches a folder without `-r`, takes `-3` for a depth to search to, and in some
 * versions follows links to files.
 */
const grep: Program = (args) => {
  const options = parseOptions(GREP, args);
  const files = filesSearched(options);
  const links = has(options, "-R", "--dereference-recursive", "-d", "--directories") || options.unlisted === true;
  const recurses = links || has(options, "-r", "--recursive", "-#", "--include", "--exclude", "--exclude-dir");
  // With several kinds of filter their order decides, so none is relied on.
  const mixed = has(options, "--exclude-from") || (has(options, "--include") && has(options, "--exclude"));
  const filter = (flag: string): string[] | undefined =>
    mixed || options.unlisted ? undefined : plainGlobs(valuesOf(options, flag));
  const tree: TreeFilter = {
    links,
    fileLinks: true,
    obeysExceptions: true,
    only: filter("--include"),
    exceptFiles: filter("--exclude"),
    exceptFolders: filter("--exclude-dir"),
  };
  const searched = filesOf(files).length === 0 && recurses ? ["."] : filesOf(files);
  const running = options.unlisted ? args.filter((word) => UGREP_RUNS.test(knownPrefix(word))) : [];
  return known(
    [...options.effects, ...running.map(explicit), ...searched.map((file) => reads(file, tree))],
    options.caution,
  );
};

/** ripgrep reads a glob as a line of `.gitignore`, so an empty one or `#x` chooses nothing and all is searched. */
function namesMatching(glob: string): string[] {
  return (/^[\w*?.,{}-]+$/.test(glob) && !glob.includes("..") && expandBraces(glob)) || ["*"];
}

const rg: Program = (args) => {
  const options = parseOptions(RIPGREP, args);
  const files = filesSearched(options);
  const links = has(options, "-L", "--follow");
  const globs = valuesOf(options, "-g", "--glob", "--iglob").filter(
    (glob) => typeof glob !== "string" || glob[0] !== "!",
  );
  // A glob brings back hidden and ignored files, and a type hidden ones.
  const widened = globs.length > 0 || options.caution !== undefined || has(options, "-u", "--unrestricted");
  const tree: TreeFilter = {
    links,
    only: literals(globs)?.flatMap((glob) => namesMatching(glob.replace(/^\*\*\//, ""))),
    skipsHidden: !widened && !has(options, "-.", "--hidden", "-t", "--type"),
    skipsIgnored: !widened && !has(options, "--no-ignore", "--no-ignore-vcs"),
  };
  const namesOnly = has(options, "--files") && !links;
  const searched = files.length > 0 ? filesOf(files) : ["."];
  return known(
    [...options.effects, ...searched.map((file) => reads(file, namesOnly ? undefined : tree))],
    options.caution,
  );
};

export const SEARCHERS: Record<string, Program> = { grep, egrep: grep, fgrep: grep, rg };
