import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { describeShortfall } from "../../src/core/requirement-words.js";
import { api } from "../api/routes.js";
import { useLoaded } from "../state/use-loaded.js";
import { Text } from "../ui/text.js";

const RELOAD_EVERY_MS = 30_000;

/** For admins, who cannot see a request that is routed to others, but can give it the people that it lacks. */
export function Shortfalls(): VNode {
  // No event tells an admin of other people's requests, or of a change of policy.
  const { value = [], reload } = useLoaded(api.shortfalls, () => false);
  useEffect(() => {
    const timer = setInterval(reload, RELOAD_EVERY_MS);
    return () => clearInterval(timer);
  }, [reload]);
  return (
    <div class="shortfalls">
      {value.map((shortfall) => (
        <p class="remark warn">
          <Text>{describeShortfall(shortfall)}</Text>
        </p>
      ))}
    </div>
  );
}
