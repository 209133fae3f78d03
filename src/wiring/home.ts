import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** Holdpoint's own folder: `HOLDPOINT_HOME`, else one in the user's state folder. */
export function holdpointHome(): string {
  const { HOLDPOINT_HOME, XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (HOLDPOINT_HOME) return resolve(HOLDPOINT_HOME);
  if (XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME)) return join(XDG_STATE_HOME, "holdpoint");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "holdpoint");
  if (process.platform === "win32" && LOCALAPPDATA) return join(LOCALAPPDATA, "holdpoint");
  return join(homedir(), ".local", "state", "holdpoint");
}
