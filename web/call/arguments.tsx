import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { JsonObject } from "../../src/core/json.js";
import type { CallCard } from "../../src/core/request.js";
import { inertJson } from "../../src/text/visible.js";
import { DiffView } from "../diff/diff-view.js";
import { readFileChanges } from "../diff/file-changes.js";
import { Button } from "../ui/button.js";
import { Code, Text } from "../ui/text.js";
import { LineCount, Value } from "./value.js";

/** A model writes these to explain itself. They are arguments like any other, and prove nothing. */
const CLAIMS = ["description", "justification", "explanation", "instruction", "purpose"];

function without(args: JsonObject, names: string[]): JsonObject {
  return Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));
}

/** Each argument is drawn once: as the command, in a diff, as the model's claim, or by name. */
function Readable({ call: { tool, args, commandArgument = "" } }: { call: CallCard }): VNode {
  return useMemo(() => {
    const command = args[commandArgument];
    const changes = typeof command === "string" ? undefined : readFileChanges(tool, args);
    const drawn = typeof command === "string" ? [commandArgument] : (changes?.covers ?? []);
    // In a tool that we do not know, `description` is more likely what the call would write.
    const claims = drawn.length > 0 ? CLAIMS.filter((name) => typeof args[name] === "string") : [];
    const rest = without(args, [...drawn, ...claims]);
    return (
      <>
        {typeof command === "string" && (
          <div class="command-block">
            <LineCount text={command} />
            <Code text={command} command />
          </div>
        )}
        {changes?.files.map((file) => (
          <DiffView file={file} />
        ))}
        {Object.keys(rest).length > 0 && <Value value={rest} />}
        {Object.keys(args).length === 0 && <p class="muted">None.</p>}
        {claims.map((name) => (
          <p class="claim">
            <span class="muted">The model’s own {name}, unchecked: </span>
            <q>
              <Text>{args[name] as string}</Text>
            </q>
          </p>
        ))}
      </>
    );
  }, [tool, args, commandArgument]);
}

export function Arguments({ call, title }: { call: CallCard; title: string }): VNode {
  const [raw, setRaw] = useState(false);
  return (
    <div class="arguments">
      <div class="caption">
        <h4 data-must-see>{title}</h4>
        <Button kind="quiet" onPress={() => setRaw(!raw)}>
          {raw ? "Show readable" : "Show raw"}
        </Button>
      </div>
      {raw ? <Code text={inertJson(call.args, 2)} /> : <Readable call={call} />}
      <div class="arguments-end" data-must-see />
    </div>
  );
}
