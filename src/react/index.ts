"use client";

// The package's `holdpoint/react`. It runs in a browser, so it may import nothing of Node's.
export type { ChatCall } from "../card/chat.js";
export { ApprovalCard, type ApprovalCardProps } from "./approval-card.js";
export type { ChatHandle } from "./paused-turn.js";
export { type Approvals, type ApprovalsOptions, type ChatApproval, useApprovals } from "./use-approvals.js";
