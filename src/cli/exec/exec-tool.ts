import { confinementOf } from "../../core/tool.js";
import { declareSandbox, takeClaim } from "../../gate/claimed-run.js";
import { defineTool, type Tool } from "../../gate/define-tool.js";
import { printNotice } from "../failure.js";
import { type Child, describeExit } from "./child.js";

export async function execTool(
  child: Child,
  { line, sandbox: wanted }: { line: string; sandbox: boolean | undefined },
  beforeRunning: () => Promise<void>,
): Promise<Tool> {
  const sandbox = wanted ? (await import("../../tools/sandbox/open-sandbox.js")).openSandbox([]) : undefined;
  // No schema, which spares loading a validator: the command is the tool's bound argument, so it can be edited.
  const tool: Tool = defineTool({
    name: "exec",
    description: sandbox?.summary,
    precondition: (args, { cwd }) => sandbox?.faultAt(cwd, args),
    async run(args, context) {
      const claim = takeClaim(tool, args, context);
      const command = String(args.command);
      await beforeRunning();
      // Ctrl-C may have come while the claim was being committed.
      context.signal.throwIfAborted();
      if (command !== line) printNotice(`running the command as its approver edited it: ${command}`);
      if (sandbox?.state === "missing") printNotice(sandbox.summary);
      const network = confinementOf({ sandbox: sandbox?.state }, claim.args) === "network";
      const { exit, notes } =
        sandbox?.state === "ready"
          ? await child.runConfined((streams) =>
              sandbox.start(claim, { command, network, streams, signal: context.signal }),
            )
          : { exit: await child.run(command, context.cwd), notes: [] };
      for (const note of notes) printNotice(note);
      if (exit !== 0) throw new Error(describeExit(exit));
    },
  });
  return declareSandbox(tool, sandbox?.state);
}
