import { getMimeType } from "hono/utils/mime";

/** What scripts/embed-inbox.mjs writes. It is a module, since a bundler would leave any other file behind. */
interface Built {
  version: string;
  /** By path, the text of each file of the inbox. */
  files: Record<string, string>;
}

export function loadBuilt(): Promise<Built> {
  // @ts-expect-error: it is made after the compiler has run, and has no declarations.
  return import("#built");
}

/** A file of the built inbox, if the path names one. */
export async function webFile(path: string): Promise<Response | undefined> {
  const name = path === "/" ? "index.html" : path.slice(1);
  const { files } = await loadBuilt();
  if (!Object.hasOwn(files, name)) return undefined;
  return new Response(files[name], {
    headers: {
      "content-type": getMimeType(name) ?? "application/octet-stream",
      // An asset's name holds a hash of its content.
      "cache-control": name.startsWith("assets/") ? "public, max-age=31536000, immutable" : "no-cache",
    },
  });
}
