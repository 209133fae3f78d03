import type { VNode } from "preact";
import { api } from "../api/routes.js";
import { linkTo } from "../state/route.js";
import { useLoaded } from "../state/use-loaded.js";
import { Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";

export function SuggestedRules({ days }: { days: number }): VNode {
  const { value, problem, reload } = useLoaded(
    () => api.suggestions(days),
    () => false,
  );
  if (!value) return <Pending what="suggestions" problem={problem} retry={reload} />;
  const { suggestions, questions, saved } = value;
  if (suggestions.length === 0) {
    return <p class="muted">None yet. A rule is suggested for what people keep approving, and have never refused.</p>;
  }
  return (
    <>
      <p class="muted">
        Under <code>allow</code> in the policy, these would have saved {saved.toLocaleString()} of{" "}
        {questions.toLocaleString()} questions. Read each before you add it.
      </p>
      <ul class="rules">
        {suggestions.map(({ rule, saves, example }) => (
          <li key={rule}>
            <code>
              <Text>{rule}</Text>
            </code>
            <span class="figure">saves {saves.toLocaleString()}</span>
            <a href={linkTo("history", example)} aria-label={`Example of ${rule}`}>
              Example
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
