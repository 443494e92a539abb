import type { Command, Option } from "commander";

const DEFAULT_COMMAND = "serve";
const ROOT_FLAGS = ["-h", "--help", "-V", "--version"];

/**
 * Rewrites what kubectl would accept into what commander does: the command may come after options, a switch never takes
 * the next word as its value, and a short option may be written `-o=json`. An unknown option is handed on alone,
 * so that the error cannot repeat its value, which may be a secret.
 */
export function normalized(args: string[], program: Command): string[] {
  const options = program.commands.flatMap((command) => command.options);
  const optionFor = (flag: string, among: readonly Option[] = options): Option | undefined =>
    among.find(({ long, short }) => [long, short].includes(flag));
  const words = [...args];
  const rest: string[] = [];
  const flags: string[] = [];
  let command: string | undefined;

  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const option = optionFor(word);
    flags.push(...(/^--[^=]+|^-[^-]/.exec(word) ?? []));
    if (word === "--") rest.push(word, ...words.splice(0));
    else if (option?.required) rest.push(word, ...words.splice(0, 1));
    else if (option?.optional) rest.push(`${option.long}=${String(option.presetArg)}`);
    else if (/^-\w=/.test(word)) rest.push(`${optionFor(word.slice(0, 2))?.long ?? word.slice(0, 2)}${word.slice(2)}`);
    else if (command === undefined && !word.startsWith("-")) command = word;
    else rest.push(word);
  }
  const named = program.commands.find((each) => each.name() === (command ?? DEFAULT_COMMAND));
  const unknown = flags.find((flag) => !ROOT_FLAGS.includes(flag) && !optionFor(flag, named?.options));
  if (unknown && !flags.some((flag) => ROOT_FLAGS.includes(flag))) return [named?.name() ?? DEFAULT_COMMAND, unknown];
  if (command === undefined && rest.some((word) => ROOT_FLAGS.includes(word))) return rest;
  return [command ?? DEFAULT_COMMAND, ...rest];
}
