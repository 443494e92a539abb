import { OPTION_NAMES, OPTIONS, optionsSchema, type OptionCommand, type Options } from "@/lib/api/options";
import type { Dice } from "./dice";

const optionsOf = (command: OptionCommand) => OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes(command));

/** So many rows of the table of options, beside those that are `named`, each with one of its samples. */
export function randomOptions(dice: Dice, command: OptionCommand, count: number, ...named: (keyof Options)[]): Options {
  const names = [...dice.shuffled(optionsOf(command)).slice(0, count), ...named];
  return optionsSchema.parse(Object.fromEntries(names.map((name) => [name, dice.pick(OPTIONS[name].samples)])));
}
