import { Connection } from "../client/connection.js";
import { remoteInbox } from "../client/remote-inbox.js";
import { remoteLedger } from "../client/remote-ledger.js";
import type { ApiReplies } from "../core/api.js";
import { hasCode } from "../core/errors.js";
import type { Ledger, RunLink } from "../core/ledger.js";
import type { GateSetup } from "../gate/gate.js";
import type { Policy } from "../policy/policy.js";
import { type Check, checkOptions, is, matching } from "../schema/options.js";
import { HAS_HEADER } from "../schema/slim-replies.js";

/** Sends this machine's policy with every run, as a layer that can only tighten the server's. */
function withLocalPolicy(ledger: Ledger, policy: () => Promise<Policy>): Ledger {
  const tightened = async ([root, ...children]: RunLink[]): Promise<RunLink[]> =>
    root ? [{ ...root, policy: (await policy()).source }, ...children] : [];
  return {
    ...ledger,
    terms: async (lineage) => ledger.terms(await tightened(lineage)),
    submit: async ({ run, ...submission }) =>
      ledger.submit({ ...submission, run: { ...run, lineage: await tightened(run.lineage) } }),
    async claim(claim) {
      // A resumed round has no run of its own, and today's local policy must still judge it.
      const lineage = claim.lineage ?? (await ledger.wait({ round: claim.round, version: 0, waitMs: 0 })).run.lineage;
      return ledger.claim({ ...claim, lineage: await tightened(lineage) });
    },
  };
}

const DEFAULT_PATIENCE_MS = 30_000;
/** At the start, a server that is away more likely has a wrong address than a restart under way. */
const FIRST_PATIENCE_MS = 3000;

export interface ServerOptions {
  url: string;
  /** From `holdpoint keys create`. */
  key: string;
  /** How long a write is tried again while the server is away or busy. A wait goes on for ever. Default: 30 s. */
  patienceMs?: number;
}

const CHECKS: Record<keyof ServerOptions, Check> = {
  url: matching(/./, "the server's address"),
  key: matching(/./, "a key from: holdpoint keys create NAME"),
  patienceMs: is.duration,
};

interface OpenServer extends Pick<GateSetup, "ledger" | "inbox" | "erase" | "release"> {
  /** Whom the key acts for, unless it acts for anybody. */
  owner: string | undefined;
}

type Key = Partial<ApiReplies["getKey"]>;

export async function openServer(options: ServerOptions, local?: () => Promise<Policy>): Promise<OpenServer> {
  checkOptions(["createGate", "server"], options, CHECKS, { required: ["url", "key"] });
  const { url, key, patienceMs = DEFAULT_PATIENCE_MS } = options;
  const connection = new Connection(url, key);
  const exchange = { patienceMs: options.patienceMs ?? FIRST_PATIENCE_MS, headers: { [HAS_HEADER]: "" } };
  const { owner, apiRevision = 1 } = await connection
    .send<Key>("GET", "key", exchange)
    .catch(async (error: unknown): Promise<Key> => {
      // A person's token cannot run tools, but the gate's inbox works with it.
      const isPerson = hasCode(error, "forbidden") && (await connection.send("GET", "session").catch(() => false));
      if (isPerson) return {};
      connection.close();
      throw error;
    });
  const ledger = remoteLedger(connection, patienceMs, apiRevision);
  return {
    owner,
    ledger: local ? withLocalPolicy(ledger, local) : ledger,
    inbox: remoteInbox(connection),
    erase: (whose) => connection.send("POST", "erasures", { body: { owner: whose } }),
    release: async () => connection.close(),
  };
}
