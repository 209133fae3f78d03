/** The name that a program goes by, whatever its folder, letter case, `.exe` or `@version`. */
export function programName(word: string): string {
  if (/^[a-z\d_-]*$/.test(word)) return word;
  if (/^\w+\+?=/.test(word)) return word.toLowerCase();
  const name = word.slice(word.lastIndexOf("/") + 1).toLowerCase();
  const version = name.indexOf("@", 1);
  return (version < 0 ? name : name.slice(0, version)).replace(/\.(exe|cmd)$/, "");
}
