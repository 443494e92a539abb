import { InvalidArgumentError, type Option } from "commander";
import { withoutSecrets } from "@/lib/api/manifests";
import { isWhatIf, MOST_ADDED_NODES, type AddedNodes, type Assume } from "@/lib/api/what-if";
import { readManifests } from "@/lib/kube/snapshot/read";
import { each, filled, inGroup, integer, list, toggle, valued } from "./values";

export interface WhatIfFlags {
  addNode?: AddedNodes[];
  apply?: string[];
  namespace?: string;
  lose?: boolean;
}

/** NAME or NAME=NUMBER. */
function withNumber(text: string, most: number): [string, number | undefined] {
  const [name = "", number, ...rest] = text.split("=");
  if (!name.trim() || rest.length > 0) throw new InvalidArgumentError("Give a name, or a name, = and a number.");
  return [name, number === undefined ? undefined : integer(0, most)(number)];
}

function addedNodes(text: string, previous: AddedNodes[] = []): AddedNodes[] {
  const [name, count = 1] = withNumber(text, MOST_ADDED_NODES);
  return [...previous, { like: name.replace(/^(nodes?|no)\//, ""), count }];
}

export const whatIfOptions = (): Option[] =>
  inGroup("What if (the cluster is not changed):", [
    valued("--add-node <node[=count]>", "suppose more nodes like this one; repeatable", addedNodes),
    valued("--apply <file>", "suppose these manifests were applied; - for stdin; repeatable", each),
    valued("-n, --namespace <name>", "for manifests that name none (default: default)", filled),
    toggle("--lose", "suppose the nodes fail at once: no eviction, no budget, no order"),
  ]);

export async function assumeFrom({ addNode, apply, namespace, lose }: WhatIfFlags): Promise<Assume | undefined> {
  const manifests = (await readManifests(apply ?? [], "--apply")).map((object) => ({
    ...object,
    metadata: { ...object.metadata, namespace: object.metadata?.namespace || namespace },
  }));
  const assume = { addNodes: addNode, apply: withoutSecrets(manifests), lose };
  return isWhatIf(assume) ? assume : undefined;
}

type Pool = { name: string; max?: number };

const pools = (text: string, previous: Pool[] = []): Pool[] => [
  ...previous,
  ...list(text).map((word) => {
    const [name, max] = withNumber(word, 100_000);
    return { name, max };
  }),
];

export const autoscaledOption = (): Option =>
  valued("--autoscaled <pool[=max]>", "a pool that an autoscaler out of sight grows; repeatable", pools).env(
    "SLUICE_AUTOSCALED",
  );
