import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** Longer than a double click or a bouncing key, and shorter than reading anything. */
const ARMING_MS = 500;

/** False for a moment after `subject` appears or changes, so that input meant for what was there before is lost. */
export function useArmed(subject: string): boolean {
  const [armedFor, setArmedFor] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setArmedFor(subject), ARMING_MS);
    return () => {
      clearTimeout(timer);
      setArmedFor(undefined);
    };
  }, [subject]);
  return armedFor === subject;
}

interface Props {
  kind?: "primary" | "danger" | "quiet";
  /** Disabled, but still focusable, which the `disabled` attribute would prevent. */
  off?: boolean;
  /** Disabled as with `off`, but not greyed, since it lasts only until `useArmed` turns true. */
  arming?: boolean;
  expanded?: boolean;
  /** For a screen reader, where several buttons read alike. */
  label?: string;
  keys?: string;
  onPress: () => void;
  children: ComponentChildren;
}

/** Acts only on a press that both began and ended while it was on, and never on the second click of two. */
export function Button({ kind, off, arming, expanded, label, keys, onPress, children }: Props): VNode {
  const inert = Boolean(off || arming);
  const beganInert = useRef(false);
  const begin = (): void => {
    beganInert.current = inert;
  };
  const click = (event: MouseEvent): void => {
    const stray = beganInert.current || (arming !== undefined && event.detail > 1);
    beganInert.current = false;
    if (!inert && !stray) onPress();
  };
  return (
    <button
      type="button"
      class={`button ${kind ?? ""} ${off ? "off" : ""}`}
      aria-disabled={inert}
      aria-label={label}
      aria-expanded={expanded}
      onPointerDown={begin}
      onKeyDown={(event) => {
        if (!event.repeat) begin();
        else if (event.key === "Enter") event.preventDefault();
      }}
      onClick={click}
    >
      {children}
      {keys && (
        <span class="keys" aria-hidden="true">
          {keys}
        </span>
      )}
    </button>
  );
}
