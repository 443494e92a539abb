import { compareNames, share } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import type { Choice } from "@/components/ui/menu";
import { verdictSchema } from "@/lib/api/common";
import { describeCordon } from "@/lib/api/cordons";
import { groupBy } from "@/lib/api/group";
import type { NodeRow } from "@/lib/api/nodes";

const statusOf = ({ status, problems, unschedulable }: NodeRow): string[] => [
  status,
  ...problems,
  ...(unschedulable ? ["Cordoned"] : []),
];

export const FACETS = {
  status: { label: "Status", valuesOf: statusOf },
  verdict: { label: "Verdict", valuesOf: ({ drain }) => [drain && VERDICTS[drain.verdict].label] },
  zone: { label: "Zone", valuesOf: ({ zone }) => [zone] },
  pool: { label: "Pool", valuesOf: ({ pool }) => [pool] },
  kubelet: { label: "Kubelet", valuesOf: ({ kubeletVersion }) => [kubeletVersion] },
  kernel: { label: "Kernel", valuesOf: ({ kernelVersion }) => [kernelVersion] },
} satisfies Record<string, { label: string; valuesOf: (node: NodeRow) => (string | null)[] }>;

export type Facet = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as Facet[];
export type Filters = Record<Facet | "search", string>;

export function matchesWords(text: string, search: string): boolean {
  const haystack = text.toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => haystack.includes(word));
}

/** Each of these words is part of another, or of a headline, that can mean the opposite. */
const STATES = ["ready", "notready", "cordoned", "safe", "risky", "blocked"];

function matchesSearch(node: NodeRow, search: string): boolean {
  const states = [...statusOf(node), node.drain?.verdict].map((state) => state?.toLowerCase());
  const words = search
    .toLowerCase()
    .replace(/\bnot\s+ready\b/, "notready")
    .split(/\s+/);
  const text = searchText(node);
  return words.every((word) =>
    STATES.includes(word) ? states.includes(word) || node.name.includes(word) : matchesWords(text, word),
  );
}

/** All that a node's row says in words. */
const searchText = (node: NodeRow): string =>
  [
    node.name,
    ...FACET_NAMES.flatMap<string | null>((facet) => FACETS[facet].valuesOf(node)),
    node.controlPlane ? "control plane" : "",
    node.drain?.cause,
    describeCordon(node),
  ].join(" ");

export function filterNodes(nodes: NodeRow[], filters: Filters, selected?: ReadonlySet<string>): NodeRow[] {
  const facets = FACET_NAMES.filter((facet) => filters[facet] !== "");
  return nodes.filter(
    (node) =>
      (selected?.has(node.name) ?? true) &&
      facets.every((facet) => FACETS[facet].valuesOf(node).includes(filters[facet])) &&
      (filters.search === "" || matchesSearch(node, filters.search)),
  );
}

/** Each value of a facet, with its count of nodes. */
export function choicesOf(nodes: NodeRow[], facet: Facet): Choice[] {
  const values = nodes.flatMap<string | null>(FACETS[facet].valuesOf).filter((value) => value !== null);
  return [...groupBy(values, (value) => value)]
    .map(([value, group]) => ({ value, label: value, note: group.length }))
    .sort((a, b) => compareNames(a.value, b.value));
}

type Comparison = (a: NodeRow, b: NodeRow) => number;

const byText =
  (textOf: (node: NodeRow) => string | null): Comparison =>
  (a, b) =>
    compareNames(textOf(a) ?? "", textOf(b) ?? "");
const byNumber =
  (numberOf: (node: NodeRow) => number): Comparison =>
  (a, b) =>
    numberOf(a) - numberOf(b);

const ORDERS = {
  name: byText(({ name }) => name),
  status: byText((node) => statusOf(node).join()),
  verdict: byNumber(({ drain }) => (drain ? verdictSchema.options.indexOf(drain.verdict) : 3)),
  cpu: byNumber(({ requested, allocatable }) => share(requested.cpu, allocatable.cpu)),
  memory: byNumber(({ requested, allocatable }) => share(requested.memory, allocatable.memory)),
  pods: byNumber(({ podCount }) => podCount),
  version: byText(({ kubeletVersion, kernelVersion }) => `${kubeletVersion} ${kernelVersion}`),
};

export type Order = keyof typeof ORDERS;
export const ORDER_NAMES = Object.keys(ORDERS) as Order[];

export const ORDER_LABELS: Record<Order, string> = {
  name: "Node",
  verdict: "If drained",
  status: "Status",
  cpu: "CPU",
  memory: "Memory",
  pods: "Pods",
  version: "Version",
};

export const sortNodes = (nodes: NodeRow[], order: Order, descending = false): NodeRow[] =>
  nodes.toSorted((a, b) => ORDERS[order](a, b) * (descending ? -1 : 1) || ORDERS.name(a, b));
