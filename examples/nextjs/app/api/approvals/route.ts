import { approvalsRoute, runApproved } from "holdpoint/ai-sdk";
import { gate } from "../../../lib/gate";
import { tools, signedIn as user } from "../../../lib/shop";

const editable = { credit: ["amount"] };
export const POST = approvalsRoute(gate, { user, editable, onApproved: (run) => runApproved(run, { tools }) });
