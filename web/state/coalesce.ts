/** Runs a job that never rejects, one at a time. All that is asked for meanwhile becomes one more run. */
export function coalesce(job: () => Promise<void>, restMs: number): () => void {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await job();
      if (again) await new Promise((wake) => setTimeout(wake, restMs));
    }
    running = false;
  };
}
