import type { VNode } from "preact";
import type { CallCard } from "../../src/core/request.js";
import { describeOutstanding, describeRequirement } from "../../src/wording/holds.js";
import { Fact } from "../ui/facts.js";
import { Icon } from "../ui/icon.js";
import { Text } from "../ui/text.js";

/** What a call's `require` rules demand, and how far it has come. */
export function Approvals({ call: { requirements, approvedBy, outstanding = [] } }: { call: CallCard }): VNode {
  return (
    <>
      <Fact label="Needs">
        <Text>{requirements.map(describeRequirement).join(". ")}</Text>
      </Fact>
      {approvedBy.length > 0 && (
        <Fact label="Approved by">
          <Text>{approvedBy.join(", ")}</Text>
        </Fact>
      )}
      {outstanding.length > 0 && (
        <Fact label="Waits for">
          <ul>
            {outstanding.map((each) => (
              <li>
                <Text>{describeOutstanding(each)}</Text>
                {each.unmeetable && (
                  <p class="part unreadable">
                    <Icon name="warning" />
                    <Text>{`${each.unmeetable} An admin can add people.`}</Text>
                  </p>
                )}
              </li>
            ))}
          </ul>
        </Fact>
      )}
    </>
  );
}
