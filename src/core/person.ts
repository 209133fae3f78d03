// The syntax of `by`, which names whoever answered. Programs pass it, and votes and the audit trail store it.

const CHANNEL = /^(cli|web|slack):(?=.)/i;

/** Stands for whoever answers through an approver that gives no `by`, as in `person:terminal` or `auto:reviewer`. */
export function approverName(kind: "person" | "auto", approver: string): string {
  return `${kind}:${approver}`;
}

/** Some person answered through an approver, who might be the owner or somebody who has voted already. */
export function isAnonymous({ name }: { name: string }): boolean {
  return name.startsWith(approverName("person", ""));
}

/** `cli:ana` is ana, at a terminal. */
export function withoutChannel(label: string): string {
  return label.replace(CHANNEL, "");
}

/**
 * Equal for all the ways in which one name may be written: through any channel, in any letter case or Unicode form.
 * It only ever takes rights away. Whom a rule names is compared exactly, since `Bob` may be somebody else's account.
 */
export function personKey(name: string): string {
  const seen = name.normalize("NFKD").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return withoutChannel(seen.trim()).toLowerCase().toUpperCase().normalize("NFKD").replace(/\s+/g, " ").trim();
}

export function isSamePerson(a: string, b: string): boolean {
  return a === b || personKey(a) === personKey(b);
}
