import type { Answer } from "../shared/answers.js";
import type { TurnCall } from "../shared/turn.js";

export interface Message {
  role: string;
  content?: unknown;
}

/** How one provider writes calls and results. */
export interface Dialect {
  name: string;
  callsOf(message: Message): TurnCall[];
  /** The message with these calls in place of its own, in order. */
  withCalls(message: Message, calls: TurnCall[]): Message;
  /** An assistant's message that only makes these calls. */
  calling(calls: TurnCall[]): Message;
  /** The ids of the calls that this message answers. */
  answeredBy(message: Message): string[];
  /** The messages that follow a turn, given those that already answer some of its calls. */
  withAnswers(following: Message[], answers: { id: string; answer: Answer }[]): Message[];
}
