import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { visibleLines } from "../../src/text/visible.js";
import { Button } from "./button.js";

const FEEDBACK_MS = 3000;

/** Text to be taken elsewhere, with a button that copies it. `name` says what it is, for a screen reader. */
export function Copyable({ name, text }: { name: string; text: string }): VNode {
  const block = useRef<HTMLPreElement>(null);
  const [feedback, setFeedback] = useState<string>();
  useEffect(() => {
    const timer = feedback && setTimeout(() => setFeedback(undefined), FEEDBACK_MS);
    return () => clearTimeout(timer || undefined);
  }, [feedback]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setFeedback("Copied");
    } catch {
      // A page has no clipboard over plain HTTP.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setFeedback("Selected");
    }
  };
  return (
    <div class="copyable">
      <pre ref={block}>{visibleLines(text).join("\n")}</pre>
      <Button label={`Copy ${name}`} onPress={copy}>
        <span aria-live="polite">{feedback ?? "Copy"}</span>
      </Button>
    </div>
  );
}
