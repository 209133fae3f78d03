import type { Run } from "../../gate/run.js";
import { type Answered, type AnswerOptions, answerTurns } from "./answer-turns.js";
import { anthropic } from "./anthropic.js";
import { openai } from "./openai.js";

export type { Answered, AnswerOptions } from "./answer-turns.js";

/** Runs the open tool calls of an OpenAI Chat Completions conversation, with the gate's own tools. */
export function answerOpenAI<Message extends { role: string }>(
  run: Run,
  messages: readonly Message[],
  options: AnswerOptions = {},
): Promise<Answered<Message>> {
  return answerTurns(openai, run, messages, options);
}

/** Runs the open tool calls of an Anthropic Messages conversation, with the gate's own tools. */
export function answerAnthropic<Message extends { role: string }>(
  run: Run,
  messages: readonly Message[],
  options: AnswerOptions = {},
): Promise<Answered<Message>> {
  return answerTurns(anthropic, run, messages, options);
}
