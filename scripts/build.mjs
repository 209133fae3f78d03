import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

const STAMP = "node_modules/.holdpoint-build";
const SOURCES = ["src", "web", "scripts", "package.json", "package-lock.json", "tsconfig.json"];

/** A digest of the names and contents of these files, and of all beneath these folders. */
function digestOf(paths) {
  const hash = createHash("sha256");
  const add = (path) => {
    if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  for (const path of paths.filter(existsSync)) add(path);
  return hash.digest("hex");
}

// Most scripts build first, so there is often nothing to do.
const sources = digestOf(SOURCES);
if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === sources + digestOf(["dist"])) process.exit(0);

// A file left from an earlier build would be packed.
rmSync("dist", { recursive: true, force: true });
try {
  execSync("tsc", { stdio: "inherit" });
  execSync("vite build web", { stdio: "inherit" });
} catch {
  process.exit(1);
}
copyFileSync("src/react/card.css", "dist/react/card.css");
await import("./embed-inbox.mjs");
await import("./bundle-hook.mjs");
for (const file of ["dist/cli/main.js", "dist/cli/main.cjs"]) chmodSync(file, 0o755);
writeFileSync(STAMP, sources + digestOf(["dist"]));
