/** A command's help fits one screen. `sluice options` has the rest. */
import { Argument, Help, type Command, type HelpConfiguration, type Option } from "commander";
import { capitalised } from "@/lib/api/message";
import { sharedOptions } from "./command";
import { notifyOptions, predictionOptions } from "./flags/cluster";
import { printDocument } from "./terminal/output";

/** What most people need, of the commands that take much more. */
const COMMON: Record<string, { options: string; examples: string[] }> = {
  preview: {
    options: "output selector pool roll surge force delete-emptydir-data add-node apply lose",
    examples: ["node-1", "--pool web --roll -o json > plan.json", "--zone eu-west-1a --lose"],
  },
  drain: {
    options: "yes accept reason selector pool pace surge force delete-emptydir-data timeout dry-run",
    examples: ['node-1 --surge --reason "Replace its disk"', "--plan plan.json"],
  },
  roll: {
    options: "yes accept reason all pool condition exec job-from until-reboot surge parallel dry-run",
    examples: [
      `--pool web --surge --exec 'ssh "$NODE" sudo ./patch'`,
      "--condition RebootRequired --job-from sluice/reboot",
    ],
  },
  check: {
    options: "output selector pool roll surge apply namespace only-new",
    examples: ["--roll", "--roll -n shop --apply manifests.yaml --only-new"],
  },
};

const isAmong = (options: Option[], { long }: Option): boolean => options.some((option) => option.long === long);

function isCommon(command: Command, option: Option): boolean {
  const common = COMMON[command.name()]?.options.split(" ");
  return (
    common?.includes(option.name()) ??
    !isAmong([...sharedOptions(), ...predictionOptions(), ...notifyOptions()], option)
  );
}

/** A switch takes its value only after an equals sign, which commander's own notation would hide. */
const asTyped = (text: string): string => text.replace(" [boolean]", "").replace(/ \[(\w+)\]/, "[=$1]");

const description = (option: Option): string =>
  capitalised(new Help().optionDescription(option))
    .replace(/(, )?preset: "\w+"(, )?/, "")
    .replace(" ()", "")
    .replace(/\.( \(|$)/, "$1");

export const FULL_HELP: HelpConfiguration = {
  optionTerm: (option) => asTyped(option.flags),
  optionDescription: description,
  subcommandTerm: (command) => command.name(),
  minWidthToWrap: 30,
};

export const BRIEF_HELP: HelpConfiguration = {
  ...FULL_HELP,
  visibleOptions: (command) => new Help().visibleOptions(command).filter((option) => isCommon(command, option)),
  groupItems(all, visible, groupOf) {
    const isFlat = visible.length <= 12 && visible.length < all.length;
    return new Help().groupItems(all, visible, (item) => (isFlat && "flags" in item ? "Options:" : groupOf(item)));
  },
};

export function addOptionsHelp(program: Command): void {
  const withOptions = program.commands.filter((command) => command.options.some(({ long }) => long === "--context"));
  for (const command of withOptions) {
    const name = command.name();
    const examples = COMMON[name]?.examples.map((words) => `  sluice ${name} ${words}`);
    if (examples) command.addHelpText("after", ["", "Examples:", ...examples].join("\n"));
    command.addHelpText("after", `\n"sluice options ${name}" lists all its options.`);
  }
  program
    .command("options")
    .description("list the options that all commands share, or all of one command's")
    .addArgument(new Argument("[command]").choices(withOptions.map((command) => command.name())))
    .action((name?: string) => {
      const named = withOptions.find((command) => command.name() === name);
      const shared = program.createCommand("sluice COMMAND").helpOption(false);
      for (const option of sharedOptions()) shared.addOption(option);
      printDocument((named ?? shared).configureHelp(FULL_HELP).helpInformation());
    });
}
