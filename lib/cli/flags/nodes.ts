import type { Option } from "commander";
import { SluiceError } from "@/lib/api/errors";
import type { NodeFilter } from "@/lib/api/node-filter";
import type { Client } from "../client/client";
import { tell, warn } from "../terminal/output";
import { filled, inGroup, list, toggle, valued } from "./values";

export interface NodeFlags extends Omit<NodeFilter, "pool"> {
  pool?: string[];
  all?: boolean;
  ignoreNotFound?: boolean;
}

interface NodeChoice {
  names?: string[];
  filter?: NodeFilter;
  ignoreNotFound?: boolean;
}

export const nodeOptions = (): Option[] =>
  inGroup("Choosing nodes instead of naming them (all must match):", [
    toggle("--all", "every node"),
    valued("-l, --selector <selector>", "by label, as in kubectl", filled),
    valued("--pool <name>", "by node pool; repeatable", (text, previous: string[]) => list(filled(text), previous)),
    valued("--zone <name>", "by zone", filled),
    valued("--condition <type>", "by a condition that is True, such as RebootRequired", filled),
    valued("--kubelet-version <version>", "by kubelet version", filled),
    valued("--kernel-version <version>", "by kernel version", filled),
    toggle("--ignore-not-found", "exit 0 when no node matches"),
  ]);

/** Undefined when the command line chooses no nodes. */
export function nodeChoice(words: string[], flags: NodeFlags): NodeChoice | undefined {
  const { all, selector, pool, zone, condition, kubeletVersion, kernelVersion, ignoreNotFound } = flags;
  if (pool?.length === 0) throw new SluiceError("invalid", "--pool names no pool.");
  const filter = { selector, pool: pool?.join(), zone, condition, kubeletVersion, kernelVersion };
  const filtered = all || Object.values(filter).some(Boolean);
  if (filtered && words.length) {
    throw new SluiceError("invalid", "Nodes are both named and chosen by an option; do one or the other.");
  }
  if (filtered) return { filter, ignoreNotFound };
  return words.length ? { names: [...new Set(words.map(nodeName))] } : undefined;
}

export function requiredChoice(words: string[], flags: NodeFlags): NodeChoice {
  const choice = nodeChoice(words, flags);
  if (choice) return choice;
  throw new SluiceError("invalid", "No node is chosen; name one, or use --selector, --pool, --zone or --all.");
}

/** `kubectl get nodes -o name` prints node/NAME. */
export const nodeName = (word: string): string => word.replace(/^(nodes?|no)\//, "");

/** Empty only with `--ignore-not-found`. */
export async function chosenNodes(
  client: Client,
  { names, filter = {}, ignoreNotFound }: NodeChoice,
): Promise<string[]> {
  const nodes = names ?? (await client.selectNodes(filter));
  if (nodes.length > 0) {
    await warnOfEmptyPools(client, filter);
    return nodes;
  }
  const none = `No node matches ${Object.values(filter).filter(Boolean).join(" and ") || "--all"}`;
  if (!ignoreNotFound)
    throw new SluiceError("invalid", `${none}; "kubectl get nodes --show-labels" lists what there is.`);
  tell([`${none}, so there is nothing to do.`]);
  return [];
}

/** A pool that is misspelt beside another would be left out in silence. One that has scaled to zero looks the same. */
async function warnOfEmptyPools(client: Client, { pool = "" }: NodeFilter): Promise<void> {
  for (const name of pool.includes(",") ? pool.split(",") : [])
    if ((await client.selectNodes({ pool: name })).length === 0) warn(`No node is in the pool ${name}.`);
}
