const KEPT =
  /^(PATH|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|NO_COLOR|CI|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|(PYENV|RBENV)_(ROOT|VERSION))$/;
const FOR_THE_NETWORK = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

/** A list of what is kept, since a secret can have any name. */
export function cleanEnvironment(home: string, network: boolean): Record<string, string> {
  const kept = Object.entries(process.env).filter(
    ([name]) => KEPT.test(name) || (network && FOR_THE_NETWORK.test(name)),
  );
  return { ...Object.fromEntries(kept), HOME: home, TMPDIR: "/tmp" };
}
