import type { VNode } from "preact";
import type { AuditEvent } from "../../src/core/events.js";
import { api } from "../api/routes.js";
import { EditDiff } from "../diff/diff-view.js";
import { inRound, type Loaded, useLoaded } from "../state/use-loaded.js";
import { Pending } from "../ui/empty.js";
import { Prose, Text } from "../ui/text.js";
import { Moment } from "../ui/time.js";
import { describeEvent, eventsOfCall } from "./describe-event.js";

export function useCallEvents(call: { id: string; round: string }): Loaded<AuditEvent[]> {
  const load = async (): Promise<AuditEvent[]> => eventsOfCall(await api.eventsOf(call.round), call.id);
  return useLoaded(load, (event) => inRound(event, call));
}

export function Timeline({
  call,
  events: { value, problem, reload },
}: {
  call: string;
  events: Loaded<AuditEvent[]>;
}): VNode {
  if (!value) return <Pending what="timeline" problem={problem} retry={reload} />;
  return (
    <section class="timeline" aria-label="Timeline">
      <h3>Timeline</h3>
      <ol>
        {value.map((event, index) => {
          const { text, tone, quote } = describeEvent(event, call, value[index - 1]);
          return (
            <li key={event.cursor} class={tone}>
              <p>
                <Text>{text}</Text>
                <Moment at={event.at} since={value[index - 1]?.at} />
              </p>
              {quote && (
                <blockquote>
                  <Prose>{quote}</Prose>
                </blockquote>
              )}
              {event.type === "call.edited" && (
                <EditDiff before={event.before} after={event.after} secrets={event.secrets} />
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
