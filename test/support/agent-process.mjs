// An agent in a process of its own. It prints "ready", waits for a line, does its one job, and prints the answer.
import { once } from "node:events";
import { createGate } from "holdpoint";
import { testTools } from "./tools.mjs";

const { gate: options, effectsFile, run, calls, execute, resume, inbox, stuckApprover } = JSON.parse(process.argv[2]);
const stuck = () => {
  console.log("reviewing");
  return new Promise(() => {});
};
const gate = await createGate({
  ...options,
  tools: testTools(effectsFile),
  ...(stuckApprover && { approvers: [stuck] }),
});
console.log("ready");
await once(process.stdin, "data");

function job() {
  if (inbox) return gate.inbox[inbox.method](...inbox.args);
  return resume ? gate.resume(resume, execute) : gate.run(run).execute(calls, execute);
}

const answer = await job().catch(({ code, message, details }) => ({ error: { code, message, details } }));
console.log(JSON.stringify(answer));
await gate.close();
