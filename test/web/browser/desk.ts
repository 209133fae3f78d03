import { onTestFinished } from "vitest";
import { addAccount, changeAccount, makeLink } from "../../../src/accounts/accounts.js";
import { OutcomeUnknown } from "../../../src/index.js";
import { listen } from "../../../src/server/listen.js";
import { jsonLog, wireHandler } from "../../../src/wiring/wire-handler.js";
import { testTools } from "../../support/tools.mjs";
import { newWorld } from "../../support/world.js";
import { newTab } from "./tab.js";

export const weather = (city) => ({ tool: "weather", args: { city } });
export const bash = (command) => ({ tool: "Bash", args: { command } });

function timesOutAtFirst(_, { attempt }) {
  if (attempt === 1) throw new OutcomeUnknown("The gateway timed out");
}

/** The usual test tools, and some without a schema. All count their effects in the same file. */
function toolsFor(effectsFile, changes) {
  const schemaless = (name, result) => {
    const tools = testTools(effectsFile, { anything: { name, ...(result && { result }) } });
    return tools.find((tool) => tool.name === name);
  };
  return [
    ...testTools(effectsFile, changes),
    schemaless("Edit"),
    schemaless("shell"),
    schemaless("flaky", timesOutAtFirst),
  ];
}

/** A real server, and a real gate on the same store. Ana owns the agent's thread, and is no admin. */
export async function newDesk({ policy = {}, changes, prefix = "", oidc } = {}) {
  const world = await newWorld();
  const { gate, run } = await world.open({ policy, tools: toolsFor(`${world.folder}/effects.jsonl`, changes) });
  const location = (await world.backend.connect({})).store;
  let [server, store, port] = [undefined, undefined, 0];
  async function startServer() {
    const url = prefix ? `http://127.0.0.1${port ? `:${port}` : ""}${prefix}` : undefined;
    const wired = await wireHandler({ store: location, policy, url, oidc, log: jsonLog("error") });
    server = await listen(wired.handler, "127.0.0.1", port);
    [store, port] = [wired.store, Number(new URL(server.url).port)];
  }
  await startServer();
  onTestFinished(() => server.stop());
  await addAccount(store, "ana", {});
  const url = `${server.url}${prefix}/`;
  let rounds = 0;

  return {
    ...world,
    gate,
    url,
    startServer,
    stopServer: () => server.stop(),
    linkFor: async (name) => `${url}#token=${await makeLink(store, name)}`,
    changePerson: (name, change) => changeAccount(store, name, change),
    addPerson: (name, rights = {}) => addAccount(store, name, rights),

    /** Submits a round. `finish` is the agent coming back for it, and runs whatever may run by then. */
    async hold(...calls) {
      const key = `round-${rounds++}`;
      const finish = () =>
        run.execute(
          calls.map((call, index) => ({ ...call, id: `c${index}` })),
          { key, waitMs: 0 },
        );
      return { ...(await finish()), finish };
    },

    /** A signed-in tab, at a request's card or at another route. */
    async open(target, { name = "ana", ...options } = {}) {
      const tab = await newTab(url, options);
      await tab.page.request.post(`${url}v1/session`, { data: { token: await makeLink(store, name) } });
      await tab.go(typeof target === "string" ? target : `requests/${target.id}`);
      await tab.page.getByRole("main").locator(".pane-head").first().waitFor({ state: "attached" });
      return tab;
    },
  };
}
