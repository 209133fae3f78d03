import { refusingCommand } from "../refusing-command.js";

export const command = refusingCommand("abort", {
  description: "end a request's whole round, and tell the agent to stop",
  done: "Aborted",
  reason: "Wrong customer.",
});
