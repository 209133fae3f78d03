// Controls, format characters (bidirectional marks, zero-width), separators other than the space, lone
// surrogates, and whatever else a font draws as nothing.
// Built on first use: it takes a millisecond, which the hook would pay on every call.
const hidden = (): RegExp => /(?! )[\p{Cc}\p{Cf}\p{Z}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** One line of text that a terminal or page cannot act on, with each hidden character spelt out as `<U+202E>`. */
export function visible(text: string): string {
  return text.replace(hidden(), (character) => {
    const codePoint = character.codePointAt(0) ?? 0;
    return `<U+${codePoint.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

/** The same, keeping the text's own line breaks. */
export function visibleLines(text: string): string[] {
  return text.split("\n").map(visible);
}

/** JSON that parses to the same value, with each hidden character as an escape. */
export function inertJson(value: unknown, indent?: number): string {
  const spell = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(/[^\n -~]/gu, (character) =>
    visible(character) === character ? character : character.split("").map(spell).join(""),
  );
}

/** Cuts text for a summary. Never for what a person approves. */
export function clip(text: string, characters: number): string {
  return text.length <= characters ? text : `${text.slice(0, characters - 1).toWellFormed()}…`;
}
