// Calls one of the inbox's methods for each line of input, and prints the request's status or the error's code.
import { createInterface } from "node:readline";
import { createGate } from "holdpoint";

const gate = await createGate(JSON.parse(process.argv[2]));
await gate.inbox.list();
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [method, id, input] = JSON.parse(line);
  const answer = await gate.inbox[method](id, input).catch((error) => ({ status: error.code }));
  console.log(answer.status);
}
await gate.close();
