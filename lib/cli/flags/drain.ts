import { Option } from "commander";
import {
  DEFAULT_OPTIONS,
  OPTION_NAMES,
  OPTIONS,
  optionText,
  readFlag,
  type OptionCommand,
  type OptionName,
  type OptionsInput,
} from "@/lib/api/options";
import { refuse, toggle } from "./values";

export interface DrainFlags {
  dryRun?: "none" | "client" | "server";
  roll?: boolean;
}

const MORE = "More about draining:";

function optionFor(name: OptionName): Option {
  const { flag, argument, choices, help, commands, group } = OPTIONS[name];
  const byDefault = argument && DEFAULT_OPTIONS[name];
  const description = byDefault ? `${help} Default: ${optionText(name, byDefault)}.` : help;
  const option = argument ? new Option(`${flag} <${argument}>`, description) : toggle(flag, description);
  if (argument && choices) option.choices(choices);
  const heading = !commands.includes("drain") ? "Rolling:" : group === "common" ? "Draining:" : MORE;
  return option.helpGroup(heading).argParser((text) => {
    const { value, problem } = readFlag(name, text);
    // Commander takes undefined for "no value was given".
    return problem ? refuse(`It ${problem}.`) : (value ?? "");
  });
}

/** `check` takes a drain's whole command line, and lists only what bears on it. */
export function drainOptions(command: OptionCommand): Option[] {
  const isCheck = command === "check";
  const names = OPTION_NAMES.filter((name) =>
    OPTIONS[name].commands.some((one) => one === command || (isCheck && one === "drain")),
  );
  const dryRun = new Option("--dry-run [strategy]", "Only preview. client leaves out the API server's check.");
  return [
    ...names.map((name) => optionFor(name).hideHelp(!OPTIONS[name].commands.includes(command))),
    ...(isCheck ? [] : [dryRun.choices(["none", "client", "server"]).preset("client").helpGroup(MORE)]),
    toggle("--ignore-daemonsets", "as kubectl's; daemon pods always stay").hideHelp(),
  ];
}

export function optionsFrom(flags: object): OptionsInput {
  const given = new Map<string, unknown>(Object.entries(flags).filter(([, value]) => value !== ""));
  return Object.fromEntries(OPTION_NAMES.map((name) => [name, given.get(optionFor(name).attributeName())]));
}
