// npm run surface
import { writeFileSync } from "node:fs";
import { describeSurface, readSurface, SNAPSHOT } from "./surface.mjs";

writeFileSync(SNAPSHOT, describeSurface(await readSurface()));
