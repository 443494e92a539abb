import { listed } from "@/lib/api/common";
import { formatAmount } from "@/lib/cluster/quantity";
import type { ReturnedNode, ReturnGate } from "./gate";

const INSTANCE_TYPE = "node.kubernetes.io/instance-type";

const extendedOf = ({ before }: ReturnedNode): [string, number][] =>
  Object.entries(before.allocatable).filter(
    ([name, amount]) => amount > 0 && (name.includes("/") || name.startsWith("hugepages-")),
  );

/** A driver that does not build for the new kernel leaves a Ready node without its GPUs. */
export const resources: ReturnGate = {
  name: "resources",
  applies: (_, returned) => extendedOf(returned).length > 0,
  problem(_, returned) {
    const { before, live } = returned;
    // A successor of another size need only have some.
    const isAlike = live.labels[INSTANCE_TYPE] === before.labels[INSTANCE_TYPE];
    const short = extendedOf(returned).flatMap(([name, amount]) => {
      const now = live.allocatable[name] ?? 0;
      return now < (isAlike ? amount : 1)
        ? `${formatAmount(name, now)} of its ${formatAmount(name, amount)} ${name}`
        : [];
    });
    return short.length > 0 ? `${live.name} offers ${listed(short)}.` : undefined;
  },
};
