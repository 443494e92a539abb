import { Command } from "commander";
import manifest from "@/package.json";
import { addBackup } from "./commands/backup";
import { addCheck } from "./commands/check";
import { addCompletion } from "./commands/completion";
import { addCordon } from "./commands/cordon";
import { addDrain } from "./commands/drain";
import { addHistory } from "./commands/history";
import { addInterventions } from "./commands/intervene";
import { addPreview } from "./commands/preview";
import { addServe } from "./commands/serve";
import { addSnapshot } from "./commands/snapshot";
import { addSteering } from "./commands/steer";
import { addOptionsHelp, BRIEF_HELP } from "./help";
import { tell } from "./terminal/output";

const COMMANDS = [
  addServe,
  addPreview,
  addDrain,
  addCordon,
  addCheck,
  addSnapshot,
  addHistory,
  addSteering,
  addInterventions,
  addBackup,
  addCompletion,
  addOptionsHelp,
];

const HELP = `
Examples:
  sluice --port 3000                open the dashboard
  sluice preview node-1             see what a drain would do
  sluice drain node-1               drain it, keeping workloads serving
  sluice roll --pool web --exec 'ssh "$NODE" sudo ./patch'

"sluice COMMAND --help" lists a command's usual options, and "sluice options"
those that all share.`;

export function createProgram(): Command {
  const program = new Command("sluice")
    .description(manifest.description)
    .version(manifest.version)
    .addHelpText("after", HELP)
    .exitOverride()
    .configureHelp(BRIEF_HELP)
    .configureOutput({ outputError: (text) => tell([text.trim().replace(/ \[(boolean|strategy)\]/, "")]) });
  for (const add of COMMANDS) add(program);
  return program;
}
