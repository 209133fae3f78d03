import { useRef, useState } from "preact/hooks";

export interface Selection {
  /** In the order in which they were selected. */
  ids: ReadonlySet<string>;
  set: (ids: string[], selected: boolean) => void;
  /** With `range`, the same is done to all that are listed between this one and the last that was toggled. */
  toggle: (id: string, listed: string[], range?: boolean) => void;
}

export function useSelection(): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const last = useRef("");
  const set: Selection["set"] = (some, selected) => {
    const given = new Set(some);
    setIds((before) => new Set(selected ? [...before, ...some] : [...before].filter((id) => !given.has(id))));
  };
  const toggle: Selection["toggle"] = (id, listed, range) => {
    const ends = [listed.indexOf(last.current), listed.indexOf(id)];
    set(range && !ends.includes(-1) ? listed.slice(Math.min(...ends), Math.max(...ends) + 1) : [id], !ids.has(id));
    last.current = id;
  };
  return { ids, set, toggle };
}
