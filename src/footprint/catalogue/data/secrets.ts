// Programs that keep credentials, and print them or run a command with them.
import { destroyRemote, type Form, type Forms, group, publish, reveal } from "../form.js";

const withSecrets = (flags = ""): Form => ({
  says: "runs a command with secrets in its environment",
  flags,
  runs: { where: "elsewhere" },
});

export const SECRET_STORES: Forms = {
  doppler: group(() => ({
    run: withSecrets("-p|--project= -c|--config="),
    secrets: reveal("prints secrets", { operands: "text" }),
  })),
  op: group(() => ({ run: withSecrets("--env-file="), "read, item get, inject": reveal("prints a secret") })),
  "dotenvx, infisical, railway": group(() => ({
    run: withSecrets("-f|--env-file= --env="),
    "get, secrets, variables, export": reveal("prints secrets"),
    up: publish("deploys"),
  })),
  "dotenv, env-cmd": withSecrets("-e= -f|--file="),
  "aws-vault, chamber": group(() => ({
    exec: { ...withSecrets(), runs: { where: "elsewhere", leading: 1 } },
    export: reveal("prints credentials"),
  })),
  vault: group(() => ({
    "read, kv get, print token": reveal("prints a secret"),
    "delete, kv delete, kv destroy": destroyRemote("deletes a secret"),
  })),
  security: group(() => ({
    "find-generic-password, find-internet-password, dump-keychain, export": reveal(
      "prints passwords from the keychain",
    ),
  })),
  "pass, gopass": group(() => ({ show: reveal("prints a password") })),
  sops: {
    flags: "-d|--decrypt",
    cases: [[({ has, operands }) => has("-d") || operands[0] === "decrypt", reveal("decrypts secrets")]],
  },
  gpg: {
    flags: "--export-secret-keys|--export-secret-key --export-secret-subkeys",
    cases: [["--export-secret-keys --export-secret-subkeys", reveal("prints private keys")]],
  },
};

export const EXAMPLES = {
  reveal: [
    "op read op://shop/db/password",
    "vault kv get shop/db",
    "pass show shop",
    "sops -d app.yaml",
    "gpg --export-secret-keys",
  ],
  incomplete: ["doppler run -- pytest"],
};
