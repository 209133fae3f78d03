// Makes "ai" mean version 6 for the whole process, the adapter included, as in a project that has installed it.
export function resolve(specifier, context, next) {
  return next(specifier.replace(/^ai(?=\/|$)/, "ai-6"), context);
}
