// npm run reference
import { writeFileSync } from "node:fs";
import { referencePages } from "./pages.mjs";

for (const [path, text] of Object.entries(await referencePages()))
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
