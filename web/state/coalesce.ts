/** Runs a job that never rejects, one at a time. All that is asked for meanwhile becomes one more run. */
export function coalesce(job: () => Promise<void>, restMs: number): () => void {
  let [running, again] = [false, false];
  const runWhileAsked = async (): Promise<void> => {
    running = true;
    while (again) {
      again = false;
      await job();
      if (again) await new Promise((wake) => setTimeout(wake, restMs));
    }
    running = false;
  };
  // It returns no promise: `.finally(reload)` would then wait for as long as events kept coming.
  return () => {
    again = true;
    if (!running) void runWhileAsked();
  };
}
