/**
 * `{ ...base, ...more }`, for the path that every call takes. On Node 20, a literal that starts with a spread and
 * adds a key gets a hidden class of its own each time, which slows every function that then reads it.
 * Not for objects from outside: it would take a key named `__proto__` for the prototype.
 */
export function extend<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
