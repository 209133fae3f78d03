import { fork } from "node:child_process";
import { EventEmitter, once } from "node:events";

/** A process that is started again whenever it is killed. Emits `ready`, `message`, and `error` if it ends unasked. */
export class Member extends EventEmitter {
  #start;
  #child;
  ready = false;

  constructor(script, settings, execArgv = []) {
    super();
    const env = { ...process.env, CHAOS_SETTINGS: JSON.stringify(settings) };
    this.#start = () => fork(new URL(script, import.meta.url), { env, execArgv });
    this.start();
  }

  start() {
    const child = this.#start();
    this.#child = child;
    child.on("message", (message) => {
      if (child !== this.#child) return;
      this.ready ||= message.ready === true;
      this.emit(message.ready ? "ready" : "message", message);
    });
    child.on("exit", (code, signal) => {
      if (child === this.#child) this.emit("error", new Error(`${child.spawnargs.at(-1)} ended (${code ?? signal}).`));
    });
  }

  send(message) {
    // One that is starting is sent its work when it is ready.
    if (this.ready) this.#child.send(message, () => {});
  }

  signal(name) {
    this.#child?.kill(name);
  }

  async kill() {
    const child = this.#child;
    this.#child = undefined;
    this.ready = false;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async restart() {
    await this.kill();
    this.start();
  }
}
