import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { AuditEvent } from "../../src/core/events.js";
import { type Problem, toProblem } from "../api/http.js";
import { onActivity } from "./activity.js";
import { coalesce } from "./coalesce.js";

export interface Loaded<Value> {
  value?: Value;
  problem?: Problem;
  reload: () => void;
}

/** Loads one thing and keeps it fresh. It is the same thing for as long as the component lives. */
export function useLoaded<Value>(
  load: () => Promise<Value>,
  concerns: (event: AuditEvent, value: Value) => boolean,
  known?: Value,
): Loaded<Value> {
  const [state, setState] = useState<Omit<Loaded<Value>, "reload">>({ value: known });
  const current = useRef({ load, concerns, state });
  current.current = { load, concerns, state };

  const reload = useMemo(() => {
    const job = (): Promise<void> =>
      current.current.load().then(
        (value) => setState({ value }),
        (error) => setState(({ value }) => ({ value, problem: toProblem(error) })),
      );
    return coalesce(job, 100);
  }, []);

  useLayoutEffect(() => {
    reload();
    return onActivity((event) => {
      const { concerns, state } = current.current;
      if (state.value === undefined) return state.problem?.code !== "not_found";
      return event.type === "thread.deleted" || concerns(event, state.value);
    }, reload);
  }, [reload]);
  return { ...state, reload };
}

export function inRound(event: AuditEvent, { round }: { round: string }): boolean {
  return "round" in event && event.round === round;
}
