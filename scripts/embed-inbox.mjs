// Puts the built inbox in a module, which an app's bundler takes along. See src/server/web-files.ts.
import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

const FOLDER = "dist/web";

const files = {};
for (const entry of readdirSync(FOLDER, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
  const path = join(entry.parentPath, entry.name);
  const content = readFileSync(path);
  if (!isUtf8(content)) throw new Error(`${path} is not text, which is how the server keeps the inbox's files.`);
  files[relative(FOLDER, path).replaceAll("\\", "/")] = content.toString();
}
const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const exports = Object.entries({ version, files }).map(
  ([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`,
);
writeFileSync(join(FOLDER, "built.js"), exports.join(""));
