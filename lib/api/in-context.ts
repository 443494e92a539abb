import { shellWord } from "./command";

/** Names the context in each kubectl command of a line, so that it acts on this cluster wherever it is pasted. */
export const inContext = (command: string, context: string | null | undefined): string =>
  context
    ? command.replace(/(?<=^|&& |\| )kubectl (?!--context )/g, () => `kubectl --context ${shellWord(context)} `)
    : command;
