import type { VNode } from "preact";
import { api } from "../api/routes.js";
import { linkTo } from "../state/route.js";
import { useLoaded } from "../state/use-loaded.js";
import { Copyable } from "../ui/copy.js";
import { Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { describeRule } from "./describe-rule.js";

export function SuggestedRules({ days }: { days: number }): VNode {
  const { value, problem, reload } = useLoaded(
    () => api.suggestions(days),
    () => false,
  );
  if (!value) return <Pending what="suggestions" problem={problem} retry={reload} />;
  const { suggestions, questions, saved, file } = value;
  if (suggestions.length === 0) {
    return <p class="muted">None yet. A rule is suggested for what people keep approving, and have never refused.</p>;
  }
  return (
    <>
      <p class="muted">
        These would have saved {saved.toLocaleString()} of {questions.toLocaleString()} questions. Read each before you
        add it under <code>allow</code> in{" "}
        {file ? (
          <code>
            <Text>{file}</Text>
          </code>
        ) : (
          <>
            the policy. This server reads none from a file: give it a <code>holdpoint.yaml</code> with{" "}
            <code>--policy</code>
          </>
        )}
        .
      </p>
      <ul class="rules">
        {suggestions.map(({ rule, saves, example }) => (
          <li key={rule}>
            <Copyable name={`the rule ${rule}`} text={`- ${rule}`} />
            <p>
              <Text>{describeRule(rule)}</Text>
            </p>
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
