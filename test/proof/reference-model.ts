// One round, and one rolling total, as the manual describes them. They share no code with the ledger.

export const LEASE_MS = 1000;
export const EXPIRES_IN_MS = 10_000;
/** Each call asks for 100 of it. */
export const BUDGET_MAX = 250;

export const TOOLS = {
  pay: { held: true, attempts: 1 },
  transfer: { held: true, attempts: 1, verifiable: true },
  put: { held: true, attempts: 3 },
  note: { held: false, attempts: 1 },
};

const isUnstarted = (call) => ["waiting", "held", "ready"].includes(call.status);
const isOver = (call) => !isUnstarted(call) && call.status !== "running" && !call.verifyDue;

/** Whether it is known to have had no effect. An attempt that never reported may have had one. */
function hadNoEffect(call) {
  if (call.attempts === 0) return isOver(call);
  if (call.status !== "failed" || call.knownToHaveHappened) return false;
  return call.foundAbsent || call.reported.size === call.attempts;
}

export class ReferenceRound {
  stopped = false;
  paused = false;

  constructor(tools, now) {
    const fits = (index) => (index + 1) * 100 <= BUDGET_MAX;
    const asks = (tool, index) => TOOLS[tool].held || !fits(index);
    this.request = tools.some(asks) ? "waiting" : undefined;
    this.expiresAt = now + EXPIRES_IN_MS;
    const statusOf = (tool, index) => (asks(tool, index) ? "waiting" : this.request ? "held" : "ready");
    this.calls = tools.map((tool, index) => ({
      tool,
      status: statusOf(tool, index),
      hasShare: fits(index),
      amount: 100,
      attempts: 0,
      reported: new Set(),
    }));
  }

  #move(call, status) {
    Object.assign(call, { status, verifyDue: false, leaseUntil: undefined, claimBy: undefined });
  }

  #cancel(calls) {
    for (const call of calls.filter(isUnstarted)) this.#move(call, "cancelled");
  }

  #mayRetry(call) {
    return call.attempts < TOOLS[call.tool].attempts && !this.stopped;
  }

  #interrupt(call) {
    if (call.knownToHaveHappened) return this.#move(call, "succeeded");
    if (this.#mayRetry(call)) return this.#move(call, "ready");
    this.#move(call, "unknown");
    if (TOOLS[call.tool].verifiable) call.verifyDue = true;
    else this.#cancel(this.calls.slice(this.calls.indexOf(call) + 1));
  }

  passTime(now) {
    for (const call of this.calls) if (call.leaseUntil <= now) this.#interrupt(call);
    const overdue = this.calls.filter((call) => (call.status === "waiting" ? this.expiresAt : call.claimBy) <= now);
    if (overdue.length === 0) return;
    if (this.request === "waiting") this.request = "expired";
    for (const call of overdue) this.#move(call, "expired");
    this.#cancel(this.calls);
  }

  /** Gives the error's code, if it is refused. */
  decide(by, answers) {
    const ballot = JSON.stringify([by, answers]);
    if (this.request === "decided") return ballot === this.ballot ? undefined : "already_decided";
    if (this.request !== "waiting") return `request_${this.request}`;
    Object.assign(this, { request: "decided", ballot });
    for (const [index, call] of this.calls.filter(({ status }) => status === "waiting").entries()) {
      this.#move(call, answers[index] === "deny" ? "denied" : "ready");
      if (answers[index] === "edit") call.amount = 1;
      if (answers[index] !== "deny") Object.assign(call, { claimBy: this.expiresAt, hasShare: true });
    }
    for (const call of this.calls) if (call.status === "held") this.#move(call, "ready");
  }

  claim(call, now) {
    if (this.paused || call.status !== "ready" || this.calls.find((each) => !isOver(each)) !== call) return false;
    this.#move(call, "running");
    Object.assign(call, { attempts: call.attempts + 1, leaseUntil: now + LEASE_MS });
    return true;
  }

  renew(call, attempt, now) {
    if (call.status !== "running" || attempt !== call.attempts) return false;
    call.leaseUntil = now + LEASE_MS;
    return true;
  }

  settle(call, attempt, cause) {
    if (call.reported.has(attempt)) return;
    const holdsClaim = call.status === "running" && attempt === call.attempts;
    if (cause === "interrupted") return void (holdsClaim && this.#interrupt(call));
    call.reported.add(attempt);
    call.knownToHaveHappened ||= cause === "returned";
    const isOpen = holdsClaim || ["unknown", "ready"].includes(call.status);
    if (isOpen && call.knownToHaveHappened) this.#move(call, "succeeded");
    else if (holdsClaim || (call.status === "unknown" && call.attempts === 1)) this.#move(call, "failed");
  }

  verify(call, finding) {
    if (!call.verifyDue) return;
    Object.assign(call, { verifyDue: false, foundAbsent: finding === "absent" });
    if (finding === "unsure") this.#cancel(this.calls.slice(this.calls.indexOf(call) + 1));
    else this.#move(call, finding === "happened" ? "succeeded" : "failed");
  }

  /** Gives the error's code, if it is refused. */
  resolve(call, outcome) {
    const resolution = `${outcome} ${call.attempts}`;
    if (call.status !== "unknown") return call.resolution === resolution ? undefined : "not_unknown";
    if (outcome === "retry" && this.stopped) return "run_cancelled";
    Object.assign(call, { resolution, foundAbsent: outcome === "absent" });
    this.#move(call, { happened: "succeeded", absent: "failed", retry: "ready" }[outcome]);
  }

  cancel() {
    if (this.calls.every(isOver)) return;
    this.stopped = true;
    if (this.request === "waiting") this.request = "cancelled";
    this.#cancel(this.calls);
  }

  get used() {
    return this.calls.reduce((sum, call) => sum + (call.hasShare && !hadNoEffect(call) ? call.amount : 0), 0);
  }

  /** The call that is next in line, which is where most can happen. */
  get current() {
    return this.calls.find((call) => !isOver(call));
  }
}

export class ReferenceTotals {
  #spent = [];

  constructor(max, perMs) {
    Object.assign(this, { max, perMs });
  }

  used(now) {
    return this.#spent.reduce((sum, { amount, at }) => sum + (now - at < this.perMs ? amount : 0), 0);
  }

  /** Whether the call runs. */
  spend(amount, cause, now) {
    if (this.used(now) + amount > this.max) return false;
    if (cause !== "threw") this.#spent.push({ amount, at: now });
    return true;
  }

  reset() {
    this.#spent = [];
  }
}
