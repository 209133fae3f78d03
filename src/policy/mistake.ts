/** A fault in a policy, with a hint on how to correct it. Whoever catches it adds the file and line. */
export class Mistake extends Error {}

/** The choice that a misspelling most likely means, if any is close. */
export function likeliest(text: string, choices: readonly string[]): string | undefined {
  const plain = (word: string): string =>
    word
      .slice(0, 40)
      .toLowerCase()
      .replace(/[_\s-]/g, "");
  const ranked = choices.map((choice) => ({ choice, edits: distance(plain(text), plain(choice)) }));
  const [best] = ranked.sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, best.choice.length / 2.5) && best.edits < text.length
    ? best.choice
    : undefined;
}

export function suggest(text: string, choices: readonly string[]): string {
  const meant = likeliest(text, choices);
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${choices.join(", ")}`;
}

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min((row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    row = next;
  }
  return row.at(-1) ?? 0;
}
