import { signal } from "@preact/signals";

/** The Date header counts whole seconds, so less than this is noise. */
const LEAST_SKEW_MS = 5000;

let skewMs = 0;

/** The server's time, since deadlines are by its clock. It ticks every second. */
export const now = signal(Date.now());

setInterval(() => {
  now.value = Date.now() + skewMs;
}, 1000);

export function setServerTime(header: string | null): void {
  const difference = Date.parse(header ?? "") - Date.now();
  skewMs = Math.abs(difference) > LEAST_SKEW_MS ? difference : 0;
}
