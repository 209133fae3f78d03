import type { ComponentChildren, RefObject, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Tone } from "../../src/card/words.js";
import { go, route } from "../state/route.js";
import { useShortcuts } from "../state/shortcuts.js";
import { Icon, type IconName } from "./icon.js";

interface Props {
  title: ComponentChildren;
  aside?: ComponentChildren;
  /** Fixed to the foot of the pane, so that its buttons stay where they are whatever happens above. */
  bar?: ComponentChildren;
  scroller?: RefObject<HTMLElement | null>;
  onBack?: () => void;
  children: ComponentChildren;
}

export function DetailPane({ title, aside, bar, scroller, onBack, children }: Props): VNode {
  const own = useRef<HTMLElement | null>(null);
  const body = scroller ?? own;
  const back = onBack ?? ((): void => go(route.value.section));
  const focusBody = (): void => body.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    // The arrow keys then scroll the card, and no button of the card before it is left under Enter.
    if (document.activeElement?.matches("input, select")) return;
    body.current?.focus({ preventScroll: true, focusVisible: false });
  }, [body]);
  useShortcuts({ Escape: back, LeaveField: focusBody });
  return (
    <div class="detail-pane">
      <header class="pane-head">
        <button type="button" class="button quiet back" aria-label="Back to the list" onClick={back}>
          <Icon name="back" />
        </button>
        <h2>{title}</h2>
        {aside}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section ref={body} class="detail-scroll" tabIndex={0} aria-label="Details">
        <div class="sheet">{children}</div>
      </section>
      {bar && <footer class="bar">{bar}</footer>}
    </div>
  );
}

const ICON_OF: Record<Tone, IconName> = { plain: "info", good: "check", warn: "warning", bad: "warning" };

export interface Remark {
  tone: Tone;
  icon?: IconName;
  text: ComponentChildren;
}

/** The line above a bar's buttons. It grows upward. */
export function BarRemark({ remark }: { remark?: Remark }): VNode {
  return (
    <div role="status">
      {remark && (
        <p class={`remark ${remark.tone}`}>
          <Icon name={remark.icon ?? ICON_OF[remark.tone]} />
          <span>{remark.text}</span>
        </p>
      )}
    </div>
  );
}
