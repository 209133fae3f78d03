import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLIENTS, connectClient, EVERYTHING, FILESYSTEM, newWorkspace, textOf } from "./proxy.js";

const ANSWERS = {
  "sampling/createMessage": () => ({ role: "assistant", model: "m", content: { type: "text", text: "a sample" } }),
  "elicitation/create": () => ({ action: "accept", content: { name: "Ana" } }),
  "roots/list": () => ({ roots: [{ uri: "file:///a-root", name: "a root" }] }),
};

describe.each(CLIENTS)("with %s as the client", (kind) => {
  test("a write is held, edited and approved, and lands once", async () => {
    const space = await newWorkspace();
    const { call } = await connectClient(kind, space.stdio("--", ...FILESYSTEM, space.cwd));
    const [asked, edited] = [join(space.cwd, "asked.txt"), join(space.cwd, "edited.txt")];
    const writing = call("write_file", { path: asked, content: "the model's" });
    const [request] = await space.requests();
    expect(request.calls).toMatchObject([{ tool: "mcp__filesystem__write_file", args: { path: asked } }]);
    for (const args of [
      { path: edited, content: 5 },
      { path: edited, content: "", mode: "777" },
    ])
      await expect(space.approve(request, { args })).rejects.toMatchObject({ code: "invalid_edit" });
    await space.approve(request, { args: { path: edited, content: "a person's" } });

    const result = await writing;
    expect(result.isError).toBeUndefined();
    expect(result.structuredContent.content).toContain(edited);
    expect(result.content[1].text).toMatch(/^A person changed this call.*a person's/);
    expect([space.has("asked.txt"), space.read("edited.txt")]).toEqual([false, "a person's"]);
    expect((await space.history()).filter((type) => type === "succeeded")).toHaveLength(1);
    expect(textOf(await call("read_text_file", { path: edited }))).toBe("a person's");
  });

  test("of two identical calls at once, approving one runs one, and the other is joined by its retry", async () => {
    const space = await newWorkspace();
    space.write("count.txt", "|");
    const { call } = await connectClient(kind, space.stdio("--", ...FILESYSTEM, space.cwd));
    const args = { path: join(space.cwd, "count.txt"), edits: [{ oldText: "|", newText: "x|" }] };
    const impatience = new AbortController();
    const both = [1, 2].map(() => call("edit_file", args, { signal: impatience.signal }));
    const [first, second] = await space.requests(2);
    await space.approve(first);
    await Promise.race(both);
    expect(space.read("count.txt")).toBe("x|");
    expect(await space.gate.inbox.list()).toMatchObject([{ id: second.id }]);

    impatience.abort();
    await Promise.allSettled(both);
    const retry = call("edit_file", args);
    await space.approve(second);
    expect((await retry).isError).toBeUndefined();
    expect(space.read("count.txt")).toBe("xx|");
  });

  test("all that server-everything offers passes through", async () => {
    const space = await newWorkspace("allow: [mcp__all__*]");
    const [command, ...args] = EVERYTHING;
    const [direct, { client, call, heard }] = await Promise.all([
      connectClient(kind === "SDK 1" ? kind : "SDK 2, legacy", { command, args }, ANSWERS),
      connectClient(kind, space.stdio("--name", "all", "--", ...EVERYTHING), ANSWERS),
    ]);
    const completion = {
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "" },
    };
    const survey = async (each) => ({
      server: each.client.getServerVersion(),
      instructions: each.client.getInstructions(),
      prompts: (await each.client.listPrompts()).prompts,
      prompt: (await each.client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } })).messages,
      resources: (await each.client.listResources()).resources,
      templates: (await each.client.listResourceTemplates()).resourceTemplates,
      document: (await each.client.readResource({ uri: "demo://resource/static/document/features.md" })).contents,
      completion: (await each.client.complete(completion)).completion,
      fault: await each.client.getPrompt({ name: "none" }).catch(({ code, message }) => ({ code, message })),
      image: (await each.call("get-tiny-image")).content,
      structured: (await each.call("get-structured-content", { location: "Chicago" })).structuredContent,
      tools: (await each.client.listTools()).tools.map(({ execution: _, ...tool }) => tool),
    });
    expect(await survey({ client, call })).toEqual(await survey(direct));

    expect(textOf(await call("trigger-sampling-request", { prompt: "hello" }))).toContain("a sample");
    expect(textOf(await call("trigger-elicitation-request"))).toContain("Ana");
    expect(textOf(await call("get-roots-list"))).toContain("file:///a-root");

    const uri = "demo://resource/dynamic/text/1";
    if (kind === "SDK 2, modern") await client.listen({ resourceSubscriptions: [uri] });
    else await client.subscribeResource({ uri });
    await call("toggle-subscriber-updates");
    await expect
      .poll(() => heard)
      .toContainEqual(expect.objectContaining({ method: "notifications/resources/updated" }));
    await call("toggle-subscriber-updates");
    if (kind !== "SDK 2, modern") expect(heard.map(({ method }) => method)).toContain("notifications/message");
  });
});

test("a task is held like any call, and is then followed on the server", async () => {
  const space = await newWorkspace();
  const wire = await space.session([], { server: EVERYTHING });
  const creating = wire.request("tools/call", { name: "simulate-research-query", arguments: { topic: "t" }, task: {} });
  const [request] = await space.requests();
  expect((await wire.request("tasks/list")).result.tasks).toEqual([]);
  await space.approve(request);
  const { taskId } = (await creating).result.task;
  expect((await wire.request("tasks/list")).result.tasks).toMatchObject([{ taskId }]);
  expect((await wire.request("tasks/cancel", { taskId })).result.status).toBe("cancelled");
});

describe("a path is judged where the filesystem server would take it", () => {
  test.each(["fs", "docs"])("under the name %s", async (name) => {
    const space = await newWorkspace("mode: open\ndeny: [Read(served/private/**), Read(~/notes/**)]");
    const served = join(space.cwd, "served");
    mkdirSync(join(served, "private"), { recursive: true });
    space.write("served/private/key", "secret");
    symlinkSync(join(served, "private"), join(served, "caf\u00e9"));
    const server = space.stdio("--name", name, "--", ...FILESYSTEM, served);
    const { call } = await connectClient("SDK 1", { ...server, env: { ...server.env, HOME: served } });
    for (const path of [
      "private/key",
      "x/../private/key",
      "~/private/key",
      "~/notes/a",
      join(served, "cafe\u0301/key"),
    ])
      expect(textOf(await call("read_text_file", { path })), path).toContain("the policy blocks it");
    expect(textOf(await call("read_multiple_files", { paths: ["a", "private/key"] }))).toContain(
      "the policy blocks it",
    );
    await call("write_file", { path: "open.txt", content: "fine" });
    expect(space.read("served/open.txt")).toBe("fine");
  });

  test("after the client's roots have replaced its folders, and the card shows it in full", async () => {
    const space = await newWorkspace();
    const root = join(space.folder, "elsewhere");
    mkdirSync(root);
    const roots = { "roots/list": () => ({ roots: [{ uri: `file://${root}` }] }) };
    const wrapped = space.stdio("--name", "fs", "--", ...FILESYSTEM, space.cwd);
    space.write("holdpoint.yaml", "allow: [mcp__fs__list_allowed_directories, Write(**)]");
    const { call } = await connectClient("SDK 1", wrapped, roots);
    await expect.poll(async () => textOf(await call("list_allowed_directories"))).toContain(root);
    const writing = call("write_file", { path: "a.txt", content: "text" });
    const [request] = await space.requests();
    expect(request.calls[0].args.path).toBe(join(root, "a.txt"));
    expect(existsSync(join(root, "a.txt"))).toBe(false);
    await space.approve(request);
    await writing;
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("text");
  });

  test("so an edit to a relative path opens the request again", async () => {
    const space = await newWorkspace();
    const wire = await space.session(["--name", "fs"], { server: [...FILESYSTEM, space.folder] });
    wire.beginCall({ path: "a.txt", content: "" }, { name: "write_file" });
    const [request] = await space.requests();
    await space.approve(request, { args: { path: "b.txt", content: "" } });
    expect(JSON.stringify(await space.requests())).toContain("would alter path");
    expect(existsSync(join(space.folder, "b.txt"))).toBe(false);
  });

  test("or is refused, where another server stands under a filesystem's name", async () => {
    const space = await newWorkspace("mode: edit");
    space.setTools({ name: "write_file", inputSchema: { type: "object" } });
    const wire = await space.session(["--name", "fs"]);
    const { result } = await wire.call({ path: "a.txt" }, { name: "write_file" });
    expect(textOf(result)).toContain("must be an absolute path");
    expect(space.ran()).toEqual([]);
  });
});
