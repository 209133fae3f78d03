import type { VNode } from "preact";
import type { CallDraft } from "../../src/card/draft.js";
import type { Edit } from "../../src/card/edit-check.js";
import { fieldsOf } from "../../src/card/fields.js";
import { sameJson } from "../../src/core/json.js";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { CallView, StatusTag } from "../call/call-view.js";
import { EditForm } from "../edit/edit-form.js";
import { me } from "../state/session.js";
import { Button } from "../ui/button.js";
import { Choice } from "../ui/choice.js";
import { Icon } from "../ui/icon.js";
import { RememberView } from "./remember-view.js";

const ARGUMENTS_TITLES: Record<Edit["state"], string> = {
  unchanged: "Arguments",
  checking: "Checking your edit…",
  unchecked: "The last checked arguments",
  refused: "The last valid arguments",
  accepted: "What will run",
};

export function isEditable(call: CallCard): boolean {
  return call.you?.may === "decide" && fieldsOf(call).length > 0;
}

/** Says so where the reader cannot approve the call. */
export function RightsNote({ call: { you } }: { call: CallCard }): VNode | null {
  if (you?.may === "deny") return <p class="remember muted">Somebody else must approve this call. You may deny it.</p>;
  return you?.may === "nothing" ? <p class="remember muted">This call is for somebody else to decide.</p> : null;
}

interface Props {
  request: ApprovalRequest;
  call: CallCard;
  number?: number;
  draft: CallDraft;
  edit: Edit;
  /** The call as it ended, once the request is closed. It is drawn in place of whatever the draft would have made. */
  outcome?: CallCard;
  /** Nothing can be changed now. Every control keeps its place and its text. */
  frozen: boolean;
  onChange: (change: CallDraft) => void;
}

/** A call with the controls for answering it. */
export function OpenCall({ request, call, number, draft, edit, outcome, frozen, onChange }: Props): VNode {
  const may = call.you?.may;
  const { denied, typed } = draft;
  const corner = outcome ? (
    <span class="corner">
      <StatusTag status={outcome.status} />
    </span>
  ) : (
    <span class="corner">
      {isEditable(call) && (
        <Button
          kind="quiet"
          off={frozen || denied}
          expanded={Boolean(typed)}
          onPress={() => onChange({ typed: typed ? undefined : {} })}
        >
          <Icon name={typed ? "cross" : "pencil"} />
          {typed ? "Discard" : "Edit"}
        </Button>
      )}
      {(number || denied) && may === "decide" && (
        <Choice
          label={`Answer to call ${number ?? 1}`}
          value={denied ? "deny" : "approve"}
          options={{ approve: "Approve", deny: "Deny" }}
          disabled={frozen}
          onChange={(answer) => onChange({ denied: answer === "deny" })}
        />
      )}
    </span>
  );
  const editor = denied ? (
    <div class="editor">
      <input
        type="text"
        aria-label={`Reason for denying call ${number ?? 1}`}
        placeholder="Why not? The model is told (optional)"
        value={draft.reason ?? ""}
        readOnly={frozen}
        onInput={(event) => onChange({ reason: event.currentTarget.value })}
      />
    </div>
  ) : (
    typed && (
      <EditForm
        call={call}
        typed={typed}
        issues={outcome ? [] : edit.issues}
        frozen={frozen}
        onChange={(typed) => onChange({ typed })}
      />
    )
  );
  if (outcome) {
    // The reader's own answer closes the request too, where its reply was lost.
    const isOwnEdit =
      outcome.edit?.by === me().name && edit.state === "accepted" && sameJson(outcome.args, edit.card.args);
    const isDropped = !denied && edit.state !== "unchanged" && !isOwnEdit;
    const title = isDropped ? "The arguments as they stand. What you typed above was not applied" : "Arguments";
    return <CallView call={outcome} number={number} corner={corner} editor={editor} argumentsTitle={title} />;
  }
  return (
    <CallView
      call={edit.card}
      number={number}
      corner={corner}
      editor={editor}
      argumentsTitle={ARGUMENTS_TITLES[edit.state]}
    >
      {may === "decide" && !denied && (
        <RememberView
          card={edit.card}
          origin={request}
          choice={draft.remember}
          frozen={frozen}
          onChange={(remember) => onChange({ remember })}
        />
      )}
      <RightsNote call={call} />
    </CallView>
  );
}
