// What is wrong with an edit, for a person. A validator's messages are written for programmers and models.
import type { Field } from "./fields.js";

export interface Issue {
  path: (string | number)[];
  message: string;
}

const FORMATS: Record<string, string> = {
  email: "an email address, such as kim@example.com",
  uri: "a full address, such as https://example.com/page",
  date: "a date, such as 2026-03-31",
  "date-time": "a date and time, such as 2026-03-31T14:00:00Z",
  time: "a time, such as 14:00:00Z",
  uuid: "a UUID",
  ipv4: "an IPv4 address, such as 192.0.2.1",
  ipv6: "an IPv6 address",
  hostname: "a host name, such as example.com",
};
const BOUNDS: Record<string, string> = { ">": "more than", ">=": "at least", "<": "less than", "<=": "at most" };
const TYPES: Record<string, string> = {
  integer: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "a group of fields",
};

/** Messages of the validator's that do not say what to change. */
const VAGUE = /^must (be null|match (pattern ".*"|a schema in anyOf|exactly one schema in oneOf))$/s;
const WRONG_FORM = "is not in the form that the tool expects";

const REWORDINGS: [RegExp, (...groups: string[]) => string][] = [
  [/^must match format "(.*)"$/, (name = "") => `must be ${FORMATS[name] ?? `in the form of ${name}`}`],
  [/^must be ([<>]=?) (.+)$/, (sign = "", bound) => `must be ${BOUNDS[sign]} ${bound}`],
  [/^must be (integer|number|string|boolean|array|object)$/, (type = "") => `must be ${TYPES[type]}`],
  [/^must NOT have fewer than 1 (characters|items)$/, () => "cannot be empty"],
  [
    /^must NOT have (fewer|more) than (.+)$/,
    (side, count) => `must have at ${side === "more" ? "most" : "least"} ${count}`,
  ],
  [/^must NOT have duplicate items/, () => "has the same item twice"],
  [/^must be one of \[(.*)\]$/s, (list = "") => `must be one of ${list.replaceAll('","', '", "')}`],
];

function reworded(message: string): string {
  for (const [pattern, reword] of REWORDINGS) {
    const found = pattern.exec(message);
    if (found) return reword(...found.slice(1));
  }
  return message;
}

function isUnder(path: Issue["path"], above: Issue["path"]): boolean {
  return above.every((step, index) => String(path[index]) === String(step));
}

/** In plain words, and without what a union's other branches add to the real complaint. */
export function plainIssues(issues: Issue[]): Issue[] {
  const isVague = ({ message }: Issue): boolean => VAGUE.test(message);
  const kept = issues.flatMap((issue) => {
    if (!isVague(issue)) return { path: issue.path, message: reworded(issue.message) };
    return issues.some((other) => !isVague(other) && isUnder(other.path, issue.path))
      ? []
      : { path: issue.path, message: WRONG_FORM };
  });
  return [...new Map(kept.map((issue) => [JSON.stringify(issue), issue])).values()];
}

/** Such as `lines 2.price`. People count from one. */
export function nameOf(path: Issue["path"]): string {
  return path
    .map((step, index) => (index === 0 ? step : /^\d+$/.test(String(step)) ? ` ${Number(step) + 1}` : `.${step}`))
    .join("");
}

export function describeIssue({ path, message }: Issue): string {
  return path.length > 0 ? `${nameOf(path)} ${message}` : message.replace(/^./, (first) => first.toUpperCase());
}

/** The issues that belong beside this field or form, and beside none of the fields in it. */
export function issuesAt({ path, children }: Pick<Field, "path" | "children">, issues: Issue[]): Issue[] {
  return issues.filter(
    (issue) => isUnder(issue.path, path) && !children.some((child) => isUnder(issue.path, child.path)),
  );
}
