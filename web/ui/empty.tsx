import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../api/http.js";
import { Button } from "./button.js";
import { Icon, type IconName } from "./icon.js";

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Stands in for what has not loaded, or could not. */
export function Pending({ what, problem, retry }: { what: string; problem?: Problem; retry: () => void }): VNode {
  if (!problem) return <p class="loading">Loading…</p>;
  if (problem.code === "not_found") {
    return (
      <Empty icon="search" title={`No such ${what}`}>
        <p>It has been deleted, or it is not yours to see.</p>
      </Empty>
    );
  }
  return (
    <Empty icon="warning" title={`The ${what} could not be loaded`}>
      <p role="alert">{problem.message}</p>
      <Button onPress={retry}>Try again</Button>
    </Empty>
  );
}
