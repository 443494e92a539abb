import type { Gate, Moment, ReturnedNode } from "./gate";

export const ready: Gate<Pick<ReturnedNode, "live">, Moment> = {
  name: "ready",
  problem(_, { live }) {
    if (live.deletedAt !== undefined) return `${live.name} is being deleted.`;
    if (live.ready === "True") return undefined;
    const { message } = live.conditions.find(({ type }) => type === "Ready") ?? {};
    return `${live.name} is not Ready${message ? ` (${message})` : ""}.`;
  },
};
