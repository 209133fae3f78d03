import { once } from "node:events";
import { type Json, type JsonObject, listAt } from "../../../core/json.js";
import { linkedController } from "../../../runtime/signals.js";
import { META, type MethodCall, objectAt, type Reply, withMeta } from "../protocol.js";
import type { RequestOptions, Upstream } from "./upstream.js";

const LISTS = ["tools", "prompts", "resources"];

interface Listener {
  methods: string[];
  uris: Json[];
  send(call: MethodCall): void;
}

/** `subscriptions/listen`, fed by a legacy server's notifications. */
export class Subscriptions {
  readonly #link: Upstream;
  readonly #capabilities: JsonObject;
  readonly #listeners = new Set<Listener>();

  constructor(link: Upstream, capabilities: JsonObject) {
    this.#link = link;
    this.#capabilities = capabilities;
  }

  async listen({ params }: MethodCall, { id = 0, signal, send }: RequestOptions): Promise<Reply> {
    const wanted = objectAt(params, "notifications");
    const lists = LISTS.filter(
      (list) => wanted[`${list}ListChanged`] && objectAt(this.#capabilities, list).listChanged,
    );
    const uris = objectAt(this.#capabilities, "resources").subscribe ? listAt(wanted, "resourceSubscriptions") : [];
    const stamp = { [META.subscription]: id };
    const listener: Listener = {
      methods: lists.map((list) => `notifications/${list}/list_changed`),
      uris,
      send: (call) => send?.(withMeta(call, stamp)),
    };
    const notifications = {
      ...Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])),
      ...(uris.length > 0 && { resourceSubscriptions: uris }),
    };
    this.#tellServer("resources/subscribe", uris);
    listener.send({ method: "notifications/subscriptions/acknowledged", params: { notifications } });
    this.#listeners.add(listener);
    const over = linkedController(signal, this.#link.closed).signal;
    if (!over.aborted) await once(over, "abort");
    this.#listeners.delete(listener);
    this.#tellServer("resources/unsubscribe", uris);
    return { result: { _meta: stamp } };
  }

  receive(call: MethodCall): void {
    const uri = call.method === "notifications/resources/updated" ? call.params?.uri : undefined;
    for (const { methods, uris, send } of this.#listeners)
      if (uri === undefined ? methods.includes(call.method) : uris.includes(uri)) send(call);
  }

  /** The server has one subscription for each resource, however many listen to it. */
  #tellServer(method: string, uris: Json[]): void {
    const others = new Set([...this.#listeners].flatMap((listener) => listener.uris));
    for (const uri of uris) if (!others.has(uri)) this.#link.request({ method, params: { uri } }).catch(() => {});
  }
}
