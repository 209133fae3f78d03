// What a suggested rule would let through, in words. It reads the few forms that src/learning proposes.

const COMPARISONS: [RegExp, string][] = [
  [/args\.(\w+) >= (\S+) && args\.\1 <= (\S+)/g, "$1 is from $2 to $3"],
  [/args\.(\w+) == /g, "$1 is "],
  [/args\.(\w+) in \[([^\],]*)\]/g, "$1 is $2"],
  [/args\.(\w+) in \[([^\]]*)\]/g, "$1 is one of $2"],
  [/ && /g, ", and "],
];

const FORMS: [RegExp, (...groups: string[]) => string][] = [
  [
    /^Shell\((.*) \*\)$/,
    (start) => `every command that starts with “${start}”, with options that nobody has approved too`,
  ],
  [/^Shell\((.*)\)$/, (command) => `exactly the command “${command}”`],
  [
    /^(Read|Write)\((.*)\/\*\*\)$/,
    (kind, folder) => `${kind === "Read" ? "reading" : "writing"} every file under ${folder}/, hidden ones too`,
  ],
  [/^(Read|Write)\((.*)\)$/, (kind, file) => `${kind === "Read" ? "reading" : "writing anything to"} the file ${file}`],
  [/^Fetch\((.*)\)$/, (host) => `fetching any address at ${host}`],
  [/^Does\((.*)\)$/, (kind) => `every command of the kind “${kind}”`],
  [
    /^\{ tool: (\S+), when: "(.*)" \}$/,
    (tool, when = "") =>
      `every call to ${tool} in which ${COMPARISONS.reduce((text, [from, to]) => text.replace(from, to), when)}, whatever its other arguments`,
  ],
];

export function describeRule(rule: string): string {
  for (const [form, describe] of FORMS) {
    const found = form.exec(rule);
    if (found) return `Allows ${describe(...found.slice(1))}.`;
  }
  return `Allows every call to ${rule}, whatever its arguments.`;
}
