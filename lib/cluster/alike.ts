import type { Pod } from "./objects";

/**
 * Replicas that no rule of Kubernetes can tell apart, but by their nodes. Equal values are shared on arrival and compared
 * by identity here, so it may miss a pair, which only costs time.
 */
export const areAlike = (one: Pod, other: Pod): boolean =>
  one.spec === other.spec &&
  one.labels === other.labels &&
  one.annotations === other.annotations &&
  one.owner === other.owner &&
  one.namespace === other.namespace &&
  one.nominatedNode === other.nominatedNode &&
  one.phase === other.phase &&
  one.ready === other.ready &&
  one.deletedAt === other.deletedAt &&
  one.owner !== undefined &&
  one.spec.claims.length + one.spec.ephemeralVolumes.length === 0;
