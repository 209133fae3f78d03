import { useEffect } from "preact/hooks";
import { type Loaded, useLoaded } from "../state/use-loaded.js";

/** No event tells of accounts and keys, so they are loaded again whenever the admin comes back to the window. */
export function useListing<Value>(load: () => Promise<Value>): Loaded<Value> {
  const loaded = useLoaded(load, () => false);
  const { reload } = loaded;
  useEffect(() => {
    window.addEventListener("focus", reload);
    return () => window.removeEventListener("focus", reload);
  }, [reload]);
  return loaded;
}
