// A person in the stand-in's workspace, who presses buttons and fills in modals.
import { expect } from "vitest";
import { textOf } from "./block-kit.js";
import { TEAM } from "./stand-in.js";

/** The worst that is known of an input's way back: outer space lost, and emoji turned into their names. */
const roundTrip = (text) =>
  text
    .trim()
    .replace(/\p{Extended_Pictographic}/gu, ":emoji:")
    .replaceAll("\n", "\r\n");

export function buttonsOn(message) {
  return message.blocks.find(({ type }) => type === "actions")?.elements ?? [];
}

export function memberOf(slack, id, team = TEAM) {
  const user = { id, team_id: team, username: id.toLowerCase() };

  function clickOn(message, action) {
    const { action_id, value } = buttonsOn(message).find((button) => button.action_id === action);
    const { channel, ts } = message;
    return {
      type: "block_actions",
      user,
      team: { id: TEAM },
      channel: { id: channel },
      container: { type: "message", channel_id: channel, message_ts: ts },
      trigger_id: slack.triggerFor(id),
      actions: [{ type: "button", block_id: "b", action_id, value }],
    };
  }

  async function next(list, click) {
    const mine = () => list.filter((each) => each.user === id);
    const before = mine().length;
    await slack.deliver(click);
    await expect.poll(() => mine().length).toBeGreaterThan(before);
    return mine()[before];
  }

  function formOf(modal) {
    const typed = new Map();
    const inputs = () => modal.view.blocks.filter(({ type }) => type === "input");
    const stateOf = ({ block_id, element: { type, action_id, initial_value = "", initial_option } }) => {
      const given = typed.get(block_id);
      const state =
        type === "radio_buttons"
          ? { selected_option: given ? { value: given } : (initial_option ?? null) }
          : { value: form.alter(roundTrip(given ?? initial_value)) || null };
      return [block_id, { [action_id]: { type, ...state } }];
    };
    const form = {
      errors: {},
      closed: false,
      alter: (text) => text,
      labels: () => inputs().map(({ label }) => label.text),
      title: () => modal.view.title.text,
      text: () => [textOf(modal.view.blocks), ...Object.values(form.errors)].join("\n"),
      /** Into the `nth` input that has this label. */
      fill(label, text, nth = 0) {
        typed.set(inputs().filter((input) => input.label.text === label)[nth].block_id, text);
        return form;
      },
      payload() {
        const state = { values: Object.fromEntries(inputs().map(stateOf)) };
        return { type: "view_submission", user, team: { id: TEAM }, view: { ...modal.view, id: modal.id, state } };
      },
      /** Resolves at the acknowledgement. */
      async send() {
        const before = modal.view;
        const { response_action, errors = {}, view } = await slack.deliver(form.payload());
        expect(inputs().map(({ block_id }) => block_id)).toEqual(expect.arrayContaining(Object.keys(errors)));
        Object.assign(form, { errors, closed: !response_action });
        if (view && modal.view === before) modal.view = view;
      },
      /** Resolves once the modal has come to rest, which on a busy machine is later. */
      async submit() {
        await form.send();
        await expect.poll(form.text).not.toContain("Still working");
        return form;
      },
    };
    return form;
  }

  return {
    clickOn,
    press: (message, action) => slack.deliver(clickOn(message, action)),
    /** Presses a button, and gives what they alone are then told. */
    told: async (message, action) => textOf((await next(slack.ephemerals, clickOn(message, action))).blocks),
    open: async (message, action) => formOf(await next(slack.modals, clickOn(message, action))),
  };
}
