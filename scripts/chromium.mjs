// The browser for the inbox's tests.
import { existsSync } from "node:fs";
import { findProgram, provide } from "./system-packages.mjs";

// The headless shell opens no window for each tab, and so takes much less time.
const NAMES = ["chromium-headless-shell", "chromium", "google-chrome", "chromium-browser"];
const ON_MACOS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

function findChromium() {
  return NAMES.map((name) => findProgram(name)).find(Boolean) ?? ON_MACOS.find(existsSync);
}

export function provideChromium() {
  return (
    process.env.HOLDPOINT_TEST_CHROMIUM ||
    provide({
      find: findChromium,
      packages: ["chromium-headless-shell"],
      suites: "the web inbox's browser suites",
      otherwise: ", or set HOLDPOINT_TEST_CHROMIUM to its path",
    })
  );
}
