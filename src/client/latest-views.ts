import type { RoundView } from "../core/ledger.js";

/** The newest view of each round that somebody still holds, for a wait that ends while the server is away. */
export class LatestViews {
  readonly #views = new Map<string, Set<WeakRef<RoundView>>>();
  readonly #forgotten = new FinalizationRegistry<[id: string, reference: WeakRef<RoundView>]>(([id, reference]) => {
    const references = this.#views.get(id);
    references?.delete(reference);
    if (references?.size === 0) this.#views.delete(id);
  });

  note(view: RoundView): RoundView {
    const reference = new WeakRef(view);
    this.#views.set(view.id, (this.#views.get(view.id) ?? new Set()).add(reference));
    this.#forgotten.register(view, [view.id, reference]);
    return view;
  }

  of(id: string): RoundView | undefined {
    const held = [...(this.#views.get(id) ?? [])].flatMap((reference) => reference.deref() ?? []);
    return held.sort((a, b) => a.version - b.version).at(-1);
  }
}
