import { useEffect, useState } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/request.js";
import { type Problem, toProblem } from "../api/http.js";
import { api } from "../api/routes.js";

export const PAGE_SIZE = 20;

interface Requests {
  /** Each in full, as it was when it was first loaded, or why it could not be. */
  loaded: ReadonlyMap<string, ApprovalRequest | Problem>;
  loadMore: () => void;
}

/** Loads these requests a page at a time, since fetching and drawing hundreds at once stalls the page. */
export function useRequests(ids: ReadonlySet<string>): Requests {
  const [loaded, setLoaded] = useState<Requests["loaded"]>(new Map());
  const [wanted, setWanted] = useState(PAGE_SIZE);
  useEffect(() => {
    const kept = [...loaded].filter(([id]) => ids.has(id));
    const next = [...ids].slice(0, wanted).filter((id) => !loaded.has(id));
    if (next.length === 0 && kept.length === loaded.size) return undefined;
    let current = true;
    void Promise.all(next.map(async (id) => [id, await api.request(id).catch(toProblem)] as const)).then((more) => {
      if (current) setLoaded(new Map([...kept, ...more]));
    });
    return () => {
      current = false;
    };
  }, [ids, loaded, wanted]);
  return { loaded, loadMore: () => setWanted(loaded.size + PAGE_SIZE) };
}
