import type { VNode } from "preact";
import type { TriedChange } from "../../src/core/access.js";
import { describeShortfall } from "../../src/wording/holds.js";
import { admin } from "../api/admin.js";
import { useLoaded } from "../state/use-loaded.js";
import { Text } from "../ui/text.js";

interface Props {
  name: string;
  change: TriedChange;
}

function Warnings({ name, change }: Props): VNode {
  const { value = [], problem } = useLoaded(
    () => admin.tryChange(name, change),
    () => false,
  );
  return (
    <>
      {problem && <p class="remark warn">Whether the rules would still have enough approvers could not be checked.</p>}
      {value.map((shortfall) => (
        <p class="remark warn">
          <Text>{`After this change: ${describeShortfall(shortfall)}`}</Text>
        </p>
      ))}
    </>
  );
}

/** The rules that a change to this account would leave with too few approvers. */
export function ShortfallWarning(props: Props): VNode {
  return (
    <div class="shortfalls" role="status">
      {Object.keys(props.change).length > 0 && <Warnings key={JSON.stringify(props.change)} {...props} />}
    </div>
  );
}
