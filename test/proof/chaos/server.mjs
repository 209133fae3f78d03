// `holdpoint serve`, in a process that ends with the run.
import { runProgram } from "../../../dist/cli/program.js";
import { settings } from "./member.mjs";

const { store, policyFile, port } = settings;
process.env.HOLDPOINT_STORE = store;
// Its greeting is of no use here.
process.stdout.write = () => true;
await runProgram(["serve", "--port", String(port), "--policy", policyFile, "--log-level", "error"]);
