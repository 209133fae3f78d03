// A policy's `sources`: which calls bring in text that others wrote, and which give results that can be believed.

import { isJsonObject } from "../core/json.js";
import type { Compile } from "./condition.js";
import { type Field, fieldsOf, itemsOf, refuse } from "./field.js";
import type { JudgedCall } from "./judged-call.js";
import type { Layer } from "./layers.js";
import { inEveryHost } from "./mcp-names.js";
import { ruleOf, SELECTORS } from "./parse-rule.js";
import type { SourceLabel } from "./passages.js";
import type { Sources } from "./policy.js";
import type { Rule } from "./rule.js";
import { asEachRun, mightSelect, surelySelects } from "./selection.js";

export const SOURCES_KEYS = ["untrusted", "trusted"] as const;
export const SOURCE_KEYS = [...SELECTORS, "except"] as const;

export function sourceItems(field: Field | undefined): Record<keyof Sources, Field[]> {
  if (field && field.value !== null && !isJsonObject(field.value))
    refuse(field, "sources is a map, as in { untrusted: [read_inbox], trusted: [lookup_customer] }");
  const { untrusted, trusted } = field && field.value !== null ? fieldsOf(field, SOURCES_KEYS) : {};
  return { untrusted: itemsOf(untrusted), trusted: itemsOf(trusted) };
}

export function parseSources(items: Record<keyof Sources, Field[]>, compile: Compile | undefined): Sources {
  const parse = (item: Field, level: "ask" | "allow"): Rule[] => {
    const rule = ruleOf(item, isJsonObject(item.value) ? fieldsOf(item, SOURCE_KEYS) : { rule: item }, level, compile);
    if (level === "allow" && rule.target?.kind === "Does")
      refuse(item, "a kind of command is too wide to be trusted. Name the command with Shell(…)");
    return inEveryHost({
      ...rule,
      label: `${level === "ask" ? "untrusted" : "trusted"}${rule.label.slice(level.length)}`,
    });
  };
  const untrusted = new Set(items.untrusted.map(({ value }) => JSON.stringify(value)));
  const both = items.trusted.find(({ value }) => untrusted.has(JSON.stringify(value)));
  if (both) refuse(both, `${JSON.stringify(both.value)} is both trusted and untrusted. Keep one`);
  return {
    untrusted: items.untrusted.flatMap((item) => parse(item, "ask")),
    trusted: items.trusted.flatMap((item) => parse(item, "allow")),
  };
}

/**
 * Undefined where no layer uses sources, so that nothing is stored. Any layer may distrust a call.
 * Trust loosens, so only the ledger's own policy can give it.
 */
export function labelOf(layers: Layer[], call: JudgedCall): SourceLabel | undefined {
  const [own] = layers;
  if (!own || !layers.some(({ policy }) => policy?.sources)) return undefined;
  const distrusts = (layer: Layer): boolean =>
    asEachRun(layer, call).some((each) => mightSelect(layer.policy?.sources?.untrusted ?? [], layer, each));
  if (layers.some(distrusts)) return "untrusted";
  const trusted = own.policy?.sources?.trusted ?? [];
  return asEachRun(own, call).every((each) => surelySelects(trusted, own, each)) ? "trusted" : "unlabelled";
}
