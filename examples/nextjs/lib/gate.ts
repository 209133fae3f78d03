import { join } from "node:path";
import { createGate } from "holdpoint";

// A path in this form is one that Next.js copies into a standalone build.
export const gate = await createGate({ policy: join(process.cwd(), "holdpoint.yaml") });
