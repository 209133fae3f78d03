const SECOND = 1000;

/** Within a quarter either way, so that what failed together does not come back together. */
function jittered(ms: number): number {
  return Math.round(ms * (0.75 + Math.random() / 2));
}

/** After a notice's nth failure: 1 s, 3 s, 9 s and so on, up to an hour. */
export function retryInMs(failures: number): number {
  return jittered(Math.min(SECOND * 3 ** (failures - 1), 3600 * SECOND));
}

/** The nth pause of a destination that is down: 1 s, 2 s, 4 s and so on, up to a minute. */
export function restMs(rests: number): number {
  return jittered(Math.min(SECOND * 2 ** (rests - 1), 60 * SECOND));
}
