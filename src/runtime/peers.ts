// package.json accepts any version of an optional peer, since a range there makes npm refuse to install Holdpoint
// beside another version, even for somebody who never uses that peer. The range is checked here, on use.
import { createRequire } from "node:module";
import { HoldpointError } from "../core/errors.js";

/** The oldest version that works, and the newest major version where the package keeps to semver. */
const SUPPORTED = {
  "@anthropic-ai/claude-agent-sdk": { oldest: "0.3.0", lastMajor: Infinity },
  "@langchain/core": { oldest: "1.4.2", lastMajor: 1 },
  "@langchain/langgraph": { oldest: "1.7.2", lastMajor: 1 },
  "@openai/agents": { oldest: "0.20.0", lastMajor: Infinity },
  "@slack/socket-mode": { oldest: "3.2.0", lastMajor: 3 },
  "@slack/web-api": { oldest: "8.8.0", lastMajor: 8 },
  ai: { oldest: "6.0.0", lastMajor: 7 },
  langchain: { oldest: "1.6.0", lastMajor: 1 },
};

type Peer = keyof typeof SUPPORTED;

const checked = new Set<Peer>();

/** Nothing where there is no manifest to read, as in a bundle. */
function installedVersion(peer: Peer): string | undefined {
  if (!import.meta.url?.startsWith("file:")) return undefined;
  const load = createRequire(import.meta.url);
  // By its path, because not every package exports its manifest.
  for (const folder of load.resolve.paths?.(peer) ?? []) {
    try {
      return (load(`${folder}/${peer}/package.json`) as { version?: string }).version;
    } catch {}
  }
  return undefined;
}

/** Refuses a version that Holdpoint was not written for, in which a call might pass the gate unseen. */
export function checkPeers(subject: string, ...peers: Peer[]): void {
  for (const peer of peers.filter((each) => !checked.has(each))) {
    const { oldest, lastMajor } = SUPPORTED[peer];
    const version = installedVersion(peer);
    if (
      version &&
      (version.localeCompare(oldest, "en", { numeric: true }) < 0 || Number.parseInt(version, 10) > lastMajor)
    ) {
      const range = `${oldest} ${lastMajor < Infinity ? `to ${lastMajor}.x` : "or later"}`;
      throw new HoldpointError("invalid_input", `${subject} needs ${peer} ${range}, but ${version} is installed.`);
    }
    checked.add(peer);
  }
}
