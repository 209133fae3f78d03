import type { Approver } from "../core/approver.js";
import type { ReviewerSettings } from "../core/review.js";

/** The reviewer that a policy names. It is loaded only once there is a request for it. */
export async function policyReviewer(settings: ReviewerSettings): Promise<Approver> {
  return (await import("../approvers/reviewer/reviewer.js")).reviewer(settings);
}
