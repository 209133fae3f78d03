// What each process of the run has in common.
import { setTimeout } from "node:timers/promises";

export const settings = JSON.parse(process.env.CHAOS_SETTINGS ?? "{}");
if (process.send) process.on("disconnect", () => process.exit());

/** Tries again while the store or the server is away. Any other error ends the process, and fails the run. */
export async function persist(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (error.code !== "store_unavailable") throw error;
      await setTimeout(100);
    }
  }
}
