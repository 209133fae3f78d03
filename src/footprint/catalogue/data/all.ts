// The command catalogue. To add a program, write its form in the file where it fits, and add to that file's EXAMPLES.
import type { Forms } from "../form.js";
import { CLOUDS } from "./clouds.js";
import { CONTAINERS } from "./containers.js";
import { DATABASES } from "./databases.js";
import { DEPLOYMENT } from "./deployment.js";
import { GIT } from "./git.js";
import { GITHUB } from "./github.js";
import { JAVASCRIPT } from "./javascript.js";
import { PYTHON } from "./python.js";
import { SECRET_STORES } from "./secrets.js";
import { SYSTEM } from "./system.js";
import { TOOLCHAINS } from "./toolchains.js";

export function allPrograms(): Forms {
  // Without a prototype, V8 makes it a hash table at once, and not a new hidden class for each name.
  return Object.assign(
    Object.create(null),
    GIT,
    GITHUB,
    CONTAINERS,
    CLOUDS,
    DEPLOYMENT,
    JAVASCRIPT,
    PYTHON,
    TOOLCHAINS,
    DATABASES,
    SECRET_STORES,
    SYSTEM,
  );
}

/** The programs that print their version for this one argument, before they load any code of the project. */
const VERSION_ARGUMENTS: Record<string, string> = {
  "--version": `git gh docker podman docker-compose terraform aws gcloud az brew node npm npx pnpm yarn bun deno tsc eslint prettier biome
    vitest python pip uv poetry ruff mypy black cargo rustc rustup golangci-lint shellcheck mvn gradle dotnet swift make just task
    mise psql mysql sqlite3 redis-cli ruby perl php java javac gcc g++ clang cmake ninja jq rg fd tar curl wget sed awk zsh fish nix
    claude codex gemini opencode`,
  "-v": "git docker node npm pnpm yarn bun tsc terraform ruby perl php mvn make mise",
  "-V": "python pip uv cargo rustc psql mysql tmux ssh",
  "-version": "java javac terraform xcodebuild",
  version: "git gh helm terraform gcloud az golangci-lint mise zig openssl",
};

/** The programs for which `--help` after any subcommand only prints help. */
const WITH_HELP =
  "git gh docker podman docker-compose kubectl helm terraform gcloud az npm pip uv cargo go golangci-lint mise brew node";

const isListed = (names: string | undefined, name = ""): boolean => names?.split(/\s+/).includes(name) ?? false;

export function printsVersion(program: string | undefined, argument: string): boolean {
  return Object.hasOwn(VERSION_ARGUMENTS, argument) && isListed(VERSION_ARGUMENTS[argument], program);
}

export function answersHelp(program: string | undefined): boolean {
  return isListed(WITH_HELP, program);
}
