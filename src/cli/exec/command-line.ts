const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

function quote(word: string, isProgram: boolean): string {
  // In front, a bare `A=1` would be an assignment.
  const isPlain = PLAIN_WORD.test(word) && !(isProgram && word.includes("="));
  return isPlain ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The shell line for the words after `--`. One word is a line already; of several, each stays one word. */
export function commandLine(words: string[]): string {
  return words.length === 1 ? String(words[0]) : words.map((word, index) => quote(word, index === 0)).join(" ");
}
