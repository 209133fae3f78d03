import type { GrantPattern, Verdict } from "../core/policy.js";
import type { JudgedCall } from "./judge.js";

export function offerPatterns(_call: JudgedCall, _verdict: Verdict): { patterns: GrantPattern[]; whyNone?: string } {
  return { patterns: [], whyNone: "Pattern grants are not supported." };
}

export function patternCovers(_pattern: GrantPattern, _call: JudgedCall, _verdict: Verdict): boolean {
  return false;
}
