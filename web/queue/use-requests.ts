import { useEffect, useState } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/request.js";
import { type Problem, toProblem } from "../api/http.js";
import { api } from "../api/routes.js";

const AT_ONCE = 50;

/** Each of these requests in full, as it was when it was first loaded, or why it could not be. */
export function useRequests(ids: ReadonlySet<string>): ReadonlyMap<string, ApprovalRequest | Problem> {
  const [loaded, setLoaded] = useState<ReadonlyMap<string, ApprovalRequest | Problem>>(new Map());
  useEffect(() => {
    const kept = [...loaded].filter(([id]) => ids.has(id));
    const next = [...ids].filter((id) => !loaded.has(id)).slice(0, AT_ONCE);
    if (next.length === 0 && kept.length === loaded.size) return undefined;
    let current = true;
    void Promise.all(next.map(async (id) => [id, await api.request(id).catch(toProblem)] as const)).then((more) => {
      if (current) setLoaded(new Map([...kept, ...more]));
    });
    return () => {
      current = false;
    };
  }, [ids, loaded]);
  return loaded;
}
