import type { Filter } from "../plugin";

/** A gated pod never enters the queue. */
export const schedulingGates: Filter = ({ spec: { schedulingGates: gates } }) =>
  gates.length === 0 ? undefined : () => ({ reason: "gated", gates });
