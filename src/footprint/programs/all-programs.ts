import { awk } from "./awk.js";
import { find } from "./find.js";
import { git } from "./git.js";
import { SEARCHERS } from "./grep.js";
import { NETWORK } from "./network.js";
import { PARTLY_KNOWN } from "./partly-known.js";
import { READERS } from "./readers.js";
import type { Program } from "./reading.js";
import { sed } from "./sed.js";
import { SHELLS } from "./shells.js";
import { TASK_RUNNERS } from "./task-runners.js";
import { WRAPPERS } from "./wrappers.js";
import { WRITERS } from "./writers.js";

/** Every program that we know something of, by name. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  [
    READERS,
    WRITERS,
    SEARCHERS,
    NETWORK,
    WRAPPERS,
    SHELLS,
    PARTLY_KNOWN,
    TASK_RUNNERS,
    { awk, gawk: awk, mawk: awk, find, git, sed },
  ].flatMap((programs) => Object.entries(programs)),
);
