import { refusingCommand } from "../refusing-command.js";

export const command = refusingCommand("deny", {
  description: "deny every call of a request; the agent goes on",
  done: "Denied",
  reason: "Use staging first.",
});
