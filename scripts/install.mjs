// Installs the locked dependencies, unless this exact lock file is installed already.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const stamp = "node_modules/.holdpoint-lock";
const lock = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  // The scripts that call this silence npm, and minutes without a word look like a hang.
  console.error("Installing the dependencies. This happens once, and can take a few minutes.");
  // No dependency needs its install script: native code comes prebuilt.
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
  writeFileSync(stamp, lock);
}
