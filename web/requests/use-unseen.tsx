import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui/button.js";
import type { Remark } from "../ui/detail-pane.js";

export interface Unseen {
  /** Scrolls to the first arguments that have not been on screen. */
  reveal: () => void;
  remark: Remark;
}

/** Given until the start and the end of every call's arguments have been on screen. */
export function useUnseen(scroller: RefObject<HTMLElement | null>, content: string): Unseen | undefined {
  const seen = useRef(new WeakSet<Element>());
  const [completeFor, setCompleteFor] = useState<string>();
  const unseenMarks = (): Element[] =>
    [...(scroller.current?.querySelectorAll("[data-must-see]") ?? [])].filter((mark) => !seen.current.has(mark));

  useEffect(() => {
    const look = (entries: IntersectionObserverEntry[] = []): void => {
      for (const { target, isIntersecting } of entries) if (isIntersecting) seen.current.add(target);
      if (unseenMarks().length === 0) setCompleteFor(content);
    };
    const observer = new IntersectionObserver(look, { root: scroller.current });
    for (const mark of unseenMarks()) observer.observe(mark);
    look();
    return () => observer.disconnect();
  }, [content]);
  if (completeFor === content) return undefined;

  const reveal = (): void => {
    const [mark] = unseenMarks();
    mark?.scrollIntoView({ block: mark.matches("h4") ? "start" : "center" });
  };
  const text = (
    <>
      More arguments to read.{" "}
      <Button kind="quiet" onPress={reveal}>
        Show them
      </Button>
    </>
  );
  return { reveal, remark: { tone: "plain", icon: "down", text } };
}
