// Run in place of a process that died while its command was confined.
import { sweep } from "./sweep.js";

await sweep(JSON.parse(process.argv.slice(2).join("")));
