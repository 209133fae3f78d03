import { shortId } from "../core/ids.js";
import type { ApprovalRequest } from "../core/request.js";
import { visible } from "../text/visible.js";
import { printData, summarise } from "./print.js";

export function printDecided(
  json: boolean | undefined,
  verb: string,
  request: ApprovalRequest & { notices?: string[] },
): Promise<void> {
  const summary = `${verb} ${shortId(request.id)}: ${request.calls.map(summarise).join("; ")}`;
  return printData(json, request, () => [summary, ...(request.notices ?? [])].map(visible));
}
