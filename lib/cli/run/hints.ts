import { shellLine } from "@/lib/api/command";
import type { CommandFlags } from "../command";

/** Writes a command for the person to run next. */
export type Hint = (...words: string[]) => string;

/** The command repeats the options without which it would find another history or cluster. */
export function hintFor({ server, kubeconfig, context, snapshot, dataDir }: CommandFlags): Hint {
  const options = Object.entries(
    server ? { server, context } : { kubeconfig, context, snapshot, "data-dir": dataDir },
  ).flatMap(([name, value]) => [value || []].flat().flatMap((one) => [`--${name}`, one]));
  return (...words) => shellLine("sluice", ...words, ...options);
}
