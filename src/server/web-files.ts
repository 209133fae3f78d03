import { readFile } from "node:fs/promises";
import { getMimeType } from "hono/utils/mime";

const BUILT = new URL("../../dist/web/", import.meta.url);
/** No folder but one, and no name that starts with a dot, so that no path leads anywhere else. */
const FILE = /^\/((?:assets\/)?[\w-][\w.-]*\.\w+)$/;

/** A file of the built inbox, if the path names one. */
export async function webFile(path: string): Promise<Response | undefined> {
  const name = path === "/" ? "index.html" : FILE.exec(path)?.[1];
  const content = name && (await readFile(new URL(name, BUILT)).catch(() => undefined));
  if (!name || !content) return undefined;
  return new Response(content, {
    headers: {
      "content-type": getMimeType(name) ?? "application/octet-stream",
      // An asset's name holds a hash of its content.
      "cache-control": name.startsWith("assets/") ? "public, max-age=31536000, immutable" : "no-cache",
    },
  });
}
