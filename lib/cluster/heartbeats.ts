/** What has been seen of one of a kubelet's heartbeats. Times are Sluice's own, since a node's clock may be wrong. */
export interface Heartbeat {
  /** The latest two beats, newest first. Each came no earlier than its time here. */
  beats: readonly number[];
  watchedSince: number;
  /** Between these times it was read, and there was no beat. Absent while it could not be read. */
  unchanged?: { from: number; to: number };
  /** How long it may go without a beat. */
  patienceMs: number;
  /** Why it cannot be seen. */
  unreadable?: string;
}

/**
 * A node reads Ready for most of a minute after its power is cut, so only a heartbeat shows that it is up. They change
 * too often to be kept among the objects: a node's are followed from when they are asked for, while the asking goes on.
 */
export interface Heartbeats {
  /** Renewals of the node's Lease, by default every 10 s. */
  lease(node: string): Heartbeat;
  /** Reports of the node's status, by default at each change and every 5 minutes. */
  status(node: string): Heartbeat;
}

const UNSEEN: Heartbeat = { beats: [], watchedSince: Infinity, patienceMs: Infinity, unreadable: "nothing watches it" };
export const NO_HEARTBEATS: Heartbeats = { lease: () => UNSEEN, status: () => UNSEEN };

export const beatsSince = ({ beats }: Heartbeat, time: number): number => beats.filter((at) => at >= time).length;

/** It has been watched for long enough to tell that it has stopped. */
export const hasStopped = ({ beats, watchedSince, patienceMs, unreadable }: Heartbeat, now: number): boolean =>
  !unreadable && now - (beats[0] ?? watchedSince) > patienceMs;
