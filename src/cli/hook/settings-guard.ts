import type { Host } from "../../adapters/hooks/hosts.js";
import type { PolicySource } from "../../core/policy.js";
import { fold } from "../../footprint/path-pattern.js";
import { isHookSettings, isHostExtension } from "../../footprint/sensitive-paths.js";
import { localDisk } from "../../gate/disk.js";
import { isInUsualFolder, switchFiles } from "../install/settings-places.js";

/**
 * The built-in rules know hook settings by their usual names. This covers those that lie elsewhere: in a folder that
 * a variable names, or at the far end of a link. It can only tighten the policy.
 */
export function guardSettings(host: Host, project: string): PolicySource | undefined {
  const files = switchFiles(host, project).flatMap((file) => {
    const real = localDisk.realPath(file);
    // Nearly all end here, which spares compiling the long patterns below.
    return real === file && isInUsualFolder(host, file) ? [] : real;
  });
  const require = [...new Set(files)]
    .filter((file) => !isHookSettings(fold(file)) && !isHostExtension(fold(file)))
    // A character that a pattern would take for its own is matched by a wildcard.
    .map((file) => `Write(${file.replace(/[*?[\]{}()\\!]/g, "?")})`)
    .map((rule) => ({ rule, reason: "It may switch off the hook that brings calls here." }));
  return require.length > 0 ? { text: JSON.stringify({ mode: "open", require }) } : undefined;
}
