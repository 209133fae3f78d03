const CHANNEL = /^(cli|web|slack):(?=.)/i;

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
