import type { VNode } from "preact";
import type { Problem } from "../api/http.js";
import { Text } from "./text.js";

/** It is in the page while empty, so that a screen reader hears it fill. */
export function Failure({ problem }: { problem?: Problem }): VNode {
  return (
    <p class="error" role="alert">
      {problem && <Text>{problem.message}</Text>}
    </p>
  );
}
