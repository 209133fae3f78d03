import { describeError } from "../../../core/errors.js";
import type { JsonObject } from "../../../core/json.js";
import type { RoundView, RunContext } from "../../../core/ledger.js";
import type { ToolContext } from "../../../gate/define-tool.js";
import type { GateDependencies } from "../../../gate/dependencies.js";
import { rootContext } from "../../../gate/run-context.js";
import { execute } from "../../../gate/submit.js";
import type { ReadyTool } from "../../../gate/toolbox.js";
import { LONGEST_TIMER_MS, linkedController } from "../../../runtime/signals.js";
import { clip } from "../../../text/visible.js";
import { messageFor } from "../../../wording/model-messages.js";
import { mirroredArguments, mismatchIn } from "../headers.js";
import { CODE, failure, type MethodCall, type Reply } from "../protocol.js";
import { Caller, type Leg } from "./caller.js";
import { withFullPaths } from "./filesystem-paths.js";
import { lookUp, prepareTool, ruleName } from "./prepare-tool.js";
import { HeldProgress } from "./progress.js";
import type { ProxyContext } from "./proxy-context.js";
import { errorTextIn, notApproved, ownReply, replyFor } from "./replies.js";
import { type CallRoute, runUpstream } from "./run-upstream.js";

/** Past `--wait` by this much, something that should have answered is hanging. */
const OVERDUE_MS = 10_000;

/** One `tools/call`, from the gate to the server and back. */
export class GatedCall {
  readonly #proxy: ProxyContext;
  readonly #route: CallRoute;
  readonly #call: MethodCall;
  readonly #tool: string;
  readonly #caller: Caller;
  readonly #progress: HeldProgress;
  readonly #tools = new Map<string, ReadyTool>();
  #overdue: NodeJS.Timeout | undefined;
  #announced: string | undefined;
  #started = false;
  /** An earlier caller, whose call this one has rejoined, started the tool. */
  #startedEarlier = false;
  #answer: Reply | undefined;
  #resultAgeMs: number | undefined;

  constructor(proxy: ProxyContext, route: CallRoute, first: Leg) {
    this.#proxy = proxy;
    this.#route = route;
    this.#call = first.request;
    this.#tool = ruleName(proxy, first.request.params?.name);
    this.#caller = new Caller(first);
    this.#progress = new HeldProgress(first.request, first.exchange);
  }

  /** Never rejects. Resolves once the ending is recorded and the caller, if still there, has its reply. */
  async complete(agent: string | undefined): Promise<void> {
    const giveUp = (): void => this.#caller.dismiss(this.#replyToError("The store or the MCP server did not answer."));
    this.#overdue = setTimeout(giveUp, Math.min(this.#proxy.waitMs + OVERDUE_MS, LONGEST_TIMER_MS));
    const reply = await this.#submit(agent).catch((error: unknown) => this.#replyToError(error));
    this.#stopWaiting();
    this.#caller.leg.answer(reply);
  }

  async #submit(agent: string | undefined): Promise<Reply> {
    const { dependencies, owner } = await this.#proxy.open();
    const run = rootContext({ owner, agent });
    const refusal = await this.#refreshTool(dependencies, run);
    if (refusal) return refusal;

    const gone = linkedController(this.#caller.gone);
    // A server that has gone can run nothing, so its approvals are left for the next one.
    const { closed } = this.#route.upstream;
    const spareApproval = (): void => void (this.#started || gone.abort());
    closed.addEventListener("abort", spareApproval, { signal: gone.signal });
    if (closed.aborted) gone.abort();
    const beforeClaim = async (): Promise<void> => {
      if (await this.#refreshTool(dependencies, run)) throw new Error("The MCP server no longer lists this tool.");
    };
    const calls = [{ tool: this.#tool, args: this.#call.params?.arguments ?? {} }];
    const onView = (view: RoundView): void => this.#onView(view);
    const internal = { tools: this.#tools, rejoin: true, gone: gone.signal, onView, beforeClaim };
    const round = await execute(dependencies, run, calls, { waitMs: this.#proxy.waitMs }, internal).finally(() =>
      gone.abort(),
    );
    return replyFor(this.#caller.leg.request, this.#tool, round, {
      answer: this.#answer,
      ageMs: this.#resultAgeMs,
      store: this.#proxy.store,
    });
  }

  /** Puts the tool's present definition in the toolbox, or gives the reply that ends the call. */
  async #refreshTool({ ledger }: GateDependencies, { lineage }: RunContext): Promise<Reply | undefined> {
    const [proxy, call, { upstream }] = [this.#proxy, this.#call, this.#route];
    const [{ listed, names, error }, { trustHints }] = await Promise.all([
      lookUp(upstream, call, this.#caller.gone),
      ledger.terms(lineage),
    ]);
    if (error) return { error };
    if (names) proxy.checkRules(names);
    if (!listed) return failure(CODE.invalidParams, `Unknown tool: ${clip(String(call.params?.name), 200)}`);
    const { headers } = this.#caller.leg;
    const mismatch = headers && mismatchIn(headers, mirroredArguments(listed.inputSchema, call.params?.arguments));
    if (mismatch) return failure(CODE.headerMismatch, mismatch);
    const run = (args: JsonObject, context: ToolContext): Promise<Reply> => this.#run(listed, args, context);
    const ready = await prepareTool(proxy, listed, { trusted: trustHints.includes(proxy.name), run });
    // A server's error is a failure, but its whole reply is kept as the output, for a replay to give back.
    const failureIn = (reply: unknown): string | undefined => errorTextIn(reply as Reply);
    this.#tools.set(this.#tool, { ...withFullPaths(ready, proxy, upstream, call), failureIn });
    return undefined;
  }

  #onView({ request, calls, claimed, resultAgeMs }: RoundView): void {
    // A later view means that the round went on, and its result is new.
    this.#resultAgeMs = resultAgeMs;
    this.#startedEarlier = calls.some(({ id, attempts }) => attempts > 0 && id !== claimed);
    if (request?.status !== "waiting" && request?.status !== "reviewing") return;
    this.#progress.start();
    if (request.status === "waiting" && request.id !== this.#announced) {
      this.#announced = request.id;
      this.#proxy.announce(this.#tool, request.id);
    }
  }

  async #run(listed: JsonObject, args: JsonObject, { signal }: ToolContext): Promise<Reply> {
    this.#stopWaiting();
    if (this.#caller.gone.aborted) throw new Error("Its caller left as it was starting, so nothing was sent.");
    this.#started = true;
    const stop = linkedController(signal, this.#caller.cancelled);
    const options = { signal: stop.signal, adjust: this.#progress.keepRising.bind(this.#progress) };
    this.#answer = await runUpstream(this.#route, this.#caller, { listed, args }, options).finally(() => stop.abort());
    return this.#answer;
  }

  #stopWaiting(): void {
    clearTimeout(this.#overdue);
    this.#progress.stop();
  }

  #replyToError(error: unknown): Reply {
    if (!this.#caller.gone.aborted) this.#proxy.log(`${this.#tool}: ${describeError(error)}`);
    if (!this.#started && !this.#startedEarlier) return notApproved(this.#call, this.#tool, error);
    // If it has run, failing to record that must not cost the caller the result.
    const unknown = { cause: "interrupted", reason: describeError(error) } as const;
    return this.#answer ?? ownReply(this.#call, messageFor(unknown, { tool: this.#tool, attempts: 1 }));
  }
}
