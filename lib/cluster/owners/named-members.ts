import type { Owner } from "./owner";

/** Operators that make their own pods, and bring each back under its name with its claims. */
export const namedMembers: readonly Owner[] = [
  { apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", keepsNames: true },
  { apiVersion: "core.strimzi.io/v1beta2", kind: "StrimziPodSet", keepsNames: true },
];
