// One contract for every adapter that runs the tools itself, against the real packages, with scripted models.
import { describe, inject } from "vitest";
import { FRAMEWORKS } from "./frameworks.js";
import { lifecycle } from "./lifecycle.js";
import { lostHistory } from "./lost-history.js";
import { stageFor } from "./stage.js";
import { subAgents } from "./sub-agents.js";

describe.each(FRAMEWORKS.filter(({ slow }) => slow === inject("slow")))("$name", (framework) => {
  const begin = stageFor(framework);
  lifecycle(begin, framework);
  lostHistory(begin);
  subAgents(begin, framework);
});
