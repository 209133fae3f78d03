// A person who answers every request as fast as they can, racing the other, and resolves unknown outcomes.
import { setTimeout } from "node:timers/promises";
import { createGate } from "holdpoint";
import { append, entries } from "../journal.mjs";
import { persist, settings } from "./member.mjs";
import { answerOf, journals, roundOf } from "./plan.mjs";

const { seed, folder, by, gate: options } = settings;
const { starts, effects, sent, acknowledged } = journals(folder);
const { inbox } = await persist(() => createGate(options));

function unless(code) {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

async function decide({ id, fingerprint, calls }) {
  const answers = calls.map((call) => ({ call: call.id, ...answerOf(seed, by, call.args) }));
  append(sent, { request: id, by });
  await persist(() => inbox.decide(id, { by, fingerprint, answers }));
  append(acknowledged, { request: id, by });
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** As a careful operator does: a call is run again only if its process is dead and its effect is not there. */
async function resolve({ id, attempt, args }) {
  const start = entries(starts, id).find((each) => each.attempt === attempt);
  const died = start && !isAlive(start.pid);
  const happened = entries(effects, id).length > 0;
  if (!happened && !died) return;
  const outcome = happened ? "happened" : roundOf(seed, args.round).key ? "retry" : "absent";
  await persist(() => inbox.resolve(id, { by, outcome, attempt }));
}

process.send({ ready: true });
for (let turn = 0; ; turn++) {
  const open = await persist(() => inbox.list());
  await Promise.all(open.map((request) => decide(request).catch(unless("already_decided"))));
  for (const call of turn % 20 === 0 ? await persist(() => inbox.unknown()) : []) {
    await resolve(call).catch(unless("not_unknown"));
  }
  // Both wake on the same beat, so that they collide.
  await setTimeout(100 - (Date.now() % 100));
}
