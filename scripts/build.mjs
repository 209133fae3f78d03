import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";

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
