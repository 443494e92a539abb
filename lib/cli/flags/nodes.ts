import type { Option } from "commander";
import { SluiceError } from "@/lib/api/errors";
import type { Client } from "../client/client";
import { filled, inGroup, valued } from "./values";

export interface NodeFlags {
  selector?: string;
  pool?: string;
  zone?: string;
  kubeletVersion?: string;
  kernelVersion?: string;
}

type NodeChoice = { names: string[] } | { filter: NodeFlags };

export const nodeOptions = (): Option[] =>
  inGroup("Choosing nodes instead of naming them (all must match):", [
    valued("-l, --selector <selector>", "by label, as in kubectl", filled),
    valued("--pool <name>", "by node pool", filled),
    valued("--zone <name>", "by zone", filled),
    valued("--kubelet-version <version>", "by kubelet version", filled),
    valued("--kernel-version <version>", "by kernel version", filled),
  ]);

/** Undefined when the command line chooses no nodes. */
export function nodeChoice(words: string[], flags: NodeFlags): NodeChoice | undefined {
  const { selector, pool, zone, kubeletVersion, kernelVersion } = flags;
  const filter = { selector, pool, zone, kubeletVersion, kernelVersion };
  const filtered = Object.values(filter).some(Boolean);
  if (filtered && words.length) {
    throw new SluiceError("invalid", "Nodes are both named and chosen by an option; do one or the other.");
  }
  if (filtered) return { filter };
  return words.length ? { names: [...new Set(words.map(nodeName))] } : undefined;
}

export function requiredChoice(words: string[], flags: NodeFlags): NodeChoice {
  const choice = nodeChoice(words, flags);
  if (choice) return choice;
  throw new SluiceError("invalid", "No node is chosen; name one, or use --selector, --pool or --zone.");
}

/** `kubectl get nodes -o name` prints node/NAME. */
export const nodeName = (word: string): string => word.replace(/^(nodes?|no)\//, "");

export async function chosenNodes(client: Client, choice: NodeChoice): Promise<string[]> {
  if ("names" in choice) return choice.names;
  const nodes = await client.selectNodes(choice.filter);
  if (nodes.length) return nodes;
  const wanted = Object.values(choice.filter).filter(Boolean).join(" and ");
  throw new SluiceError("invalid", `No node matches ${wanted}; "kubectl get nodes --show-labels" lists what there is.`);
}
