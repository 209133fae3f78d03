import { useRef, useState } from "preact/hooks";
import { type Problem, toProblem } from "../api/http.js";

export interface Action {
  busy: boolean;
  problem?: Problem;
  /** Does nothing while an earlier job runs. */
  run: (job: () => Promise<void>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const running = useRef(false);
  const run = async (job: () => Promise<void>): Promise<void> => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const problem = await job().then(() => undefined, toProblem);
    running.current = false;
    setState({ busy: false, problem });
  };
  return { ...state, run };
}

/** For a change whose reply may have been lost on the way back. */
export function describeFailure(problem: Problem): string {
  if (problem.code !== "unreachable") return problem.message;
  return `${problem.message} Your answer may not have arrived. Sending it again is safe.`;
}
