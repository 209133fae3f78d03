import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { patternOf, type RememberChoice } from "../../src/card/draft.js";
import { patternScopeOf } from "../../src/card/words.js";
import type { CallCard, Origin } from "../../src/core/request.js";
import { clip, visible } from "../../src/text/visible.js";
import { Select } from "../ui/choice.js";
import { Text } from "../ui/text.js";

const EXPIRIES = {
  "": "until revoked",
  "1h": "for an hour",
  "8h": "for 8 hours",
  "1d": "for a day",
  "1w": "for a week",
};

/** Only for the person who has just ticked the box: what they are about to grant must not be below the fold. */
function bringIntoView(options: HTMLElement | null): void {
  requestAnimationFrame(() => {
    if (options?.parentElement?.matches(":focus-within")) options.scrollIntoView({ block: "nearest" });
  });
}

interface Props {
  /** As any edit leaves it, since that is what would be remembered. */
  card: CallCard;
  origin: Origin;
  choice?: RememberChoice;
  frozen: boolean;
  onChange: (choice: RememberChoice | undefined) => void;
}

export function RememberView({ card, origin, choice, frozen, onChange }: Props): VNode {
  const name = useId();
  const { exact, patterns, whyNot } = card.remember;
  if (!exact) {
    return (
      <p class="remember muted">
        This call cannot be always allowed. <Text>{whyNot ?? ""}</Text>
      </p>
    );
  }
  const scopes = {
    thread: `in thread ${visible(clip(origin.thread, 40))}`,
    owner: `in all of ${visible(clip(origin.owner, 40))}’s threads`,
  };
  return (
    <div class="remember">
      <label class="check">
        <input
          type="checkbox"
          checked={Boolean(choice)}
          disabled={frozen}
          onChange={() => onChange(choice ? undefined : { scope: "thread", expiresIn: "" })}
        />
        Always allow
        {!choice && <span class="muted">Choose what may run without asking</span>}
      </label>
      {choice && (
        <fieldset ref={bringIntoView} disabled={frozen} aria-label="What to remember">
          {[undefined, ...patterns].map((pattern) => (
            <label key={pattern ?? ""} class="check">
              <input
                type="radio"
                name={name}
                checked={patternOf(choice, card) === pattern}
                onChange={() => onChange({ ...choice, pattern })}
              />
              <span>
                <Text>{pattern ? `${patternScopeOf(card)} ` : `${card.tool} with exactly the arguments above`}</Text>
                {pattern && (
                  <code class="rule">
                    <Text>{pattern}</Text>
                  </code>
                )}
              </span>
            </label>
          ))}
          {patterns.length === 0 && whyNot && (
            <p class="muted">
              No pattern is offered. <Text>{whyNot}</Text>
            </p>
          )}
          <div class="selects">
            <Select
              label="Where"
              value={choice.scope}
              options={scopes}
              onChange={(scope) => onChange({ ...choice, scope })}
            />
            <Select<string>
              label="How long"
              value={choice.expiresIn}
              options={EXPIRIES}
              onChange={(expiresIn) => onChange({ ...choice, expiresIn })}
            />
          </div>
        </fieldset>
      )}
    </div>
  );
}
