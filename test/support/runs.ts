import { inject } from "vitest";

/** How many generated cases to try: all of them in `npm run test:slow`, and a quarter in `npm test`. */
export const runs = (all) => (inject("slow") ? all : Math.ceil(all / 4));
