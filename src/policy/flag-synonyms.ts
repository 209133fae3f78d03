/** Flags that mean the same, by program or by program and subcommand. `+` is a refspec that starts with one. */
const SYNONYMS: [command: string, ...groups: string[]][] = [
  ["rm", "-r -R --recursive", "-f --force"],
  ["cp", "-r -R --recursive", "-f --force"],
  ["mv", "-f --force"],
  ["chmod", "-R --recursive"],
  ["chown", "-R --recursive"],
  ["ls", "-a --all", "-R --recursive"],
  ["sed", "-i --in-place"],
  ["curl", "-X --request", "-d --data", "-k --insecure", "-T --upload-file", "-o --output"],
  ["git push", "-f --force +", "-d --delete"],
  ["git commit", "-n --no-verify", "-a --all", "-m --message"],
  ["git add", "-A --all", "-f --force"],
  ["git branch", "-d --delete", "-f --force"],
  ["git checkout", "-f --force"],
  ["git clean", "-f --force"],
  ["npm", "-g --global"],
  ["kubectl", "-n --namespace", "-A --all-namespaces"],
];

/** The flag, and the others that mean the same in this command. */
export function spellingsOf(program: string, args: string[], flag: string): string[] {
  for (const [command, ...groups] of SYNONYMS) {
    const [name, subcommand] = command.split(" ");
    if (name !== program || (subcommand && !args.includes(subcommand))) continue;
    const group = groups.map((each) => each.split(" ")).find((flags) => flags.includes(flag));
    if (group) return group;
  }
  return [flag];
}
