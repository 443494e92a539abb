import { homedir } from "node:os";
import { FINDING_CODES } from "@/lib/api/finding-codes";
import { Help, type Command, type Option } from "commander";

export interface Completion {
  /** What has been typed of the last word. */
  prefix: string;
  /** What may stand there, or what to ask the cluster for. */
  words: string[] | "nodes" | "runs";
  /** The options that say which cluster that is. */
  flags: Record<string, unknown>;
}

const FROM_CLUSTER: Record<string, Completion["words"]> = { node: "nodes", "add-node": "nodes", run: "runs" };
const LOCATING = ["--server", "--kubeconfig", "--context", "--snapshot", "--data-dir"];

/** As a shell splits them, less its expansions. The last is the one being typed, and may be empty. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:[^\s"']|"[^"]*"?|'[^']*'?)+/g) ?? [];
  return [...words, ...(/\s$/.test(line) ? [""] : [])]
    .slice(1)
    .flatMap((word) => /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? word)
    .map((word) => word.replace(/^~(?=\/)/, homedir()).replace(/["']/g, ""));
}

/** Says what can complete a command line. */
export function completionOf(program: Command, line: string): Completion {
  const before = wordsOf(line);
  const prefix = before.pop() ?? "";
  const options = program.commands.flatMap((command) => command.options);
  const optionIn = (list: readonly Option[], flag?: string): Option | undefined =>
    flag ? list.find(({ long, short }) => long === flag || short === flag) : undefined;
  const [name, ...operands] = before.filter(
    (word, index) => !word.startsWith("-") && !optionIn(options, before[index - 1])?.required,
  );
  const command = program.commands.find((each) => each.name() === (name ?? "serve"));

  const flags: Completion["flags"] = {};
  for (const option of LOCATING.flatMap((flag) => optionIn(options, flag) ?? [])) {
    const at = before.lastIndexOf(option.long ?? "");
    const value = at < 0 ? process.env[option.envVar ?? ""] : before[at + 1];
    if (value) flags[option.attributeName()] = option.parseArg ? option.parseArg<unknown>(value, undefined) : value;
  }

  function words(): Completion["words"] {
    const help = new Help();
    const valued = optionIn(command?.options ?? [], before.at(-1));
    if (valued?.long === "--accept") return Object.keys(FINDING_CODES);
    if (valued?.required) return valued.argChoices ?? FROM_CLUSTER[valued.name()] ?? [];
    if (!command) return [];
    if (prefix.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
    if (!name) return help.visibleCommands(program).map((each) => each.name());
    const last = command.registeredArguments.at(-1);
    const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
    return argument?.argChoices ?? FROM_CLUSTER[argument?.name() ?? ""] ?? [];
  }
  return { prefix, words: words(), flags };
}
