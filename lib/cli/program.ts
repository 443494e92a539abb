import { Command, Help } from "commander";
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
];

const HELP = `
Examples:
  sluice --port 3000                open the dashboard
  sluice preview node-1             see what a drain would do
  sluice drain node-1               drain it, keeping workloads serving
  sluice roll --pool web --exec 'ssh "$NODE" sudo ./patch'

Every command takes --kubeconfig, --context, --snapshot and --data-dir.
All but serve take --server, to work through a shared server.
"sluice COMMAND --help" lists a command's options.`;

/** A switch takes its value only after an equals sign, which commander's own notation would hide. */
const asTyped = (text: string): string => text.replace(" [boolean]", "").replace(/ \[(\w+)\]/, "[=$1]");

export function createProgram(): Command {
  const program = new Command("sluice")
    .description(manifest.description)
    .version(manifest.version)
    .addHelpText("after", HELP)
    .exitOverride()
    .configureHelp({
      optionTerm: (option) => asTyped(option.flags),
      optionDescription: (option) =>
        new Help()
          .optionDescription(option)
          .replace(/(, )?preset: "\w+"(, )?/, "")
          .replace(" ()", ""),
      subcommandTerm: (command) => command.name(),
      minWidthToWrap: 30,
    })
    .configureOutput({ outputError: (text) => tell([text.trim().replace(/ \[(boolean|strategy)\]/, "")]) });
  for (const add of COMMANDS) add(program);
  return program;
}
