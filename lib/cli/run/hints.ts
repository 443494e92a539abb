import { shellLine } from "@/lib/api/command";
import type { ClusterFlags } from "../flags/cluster";

/** Writes a command for the person to run next. */
export type Hint = (...words: string[]) => string;

/** The command repeats the options without which it would find another history or cluster. */
export function hintFor({ kubeconfig, context, snapshot, dataDir }: ClusterFlags): Hint {
  const options = Object.entries({ kubeconfig, context, snapshot, "data-dir": dataDir }).flatMap(([name, value]) =>
    [value || []].flat().flatMap((one) => [`--${name}`, one]),
  );
  return (...words) => shellLine("sluice", ...words, ...options);
}
