import type { Step, StepResult } from "@/lib/api/steps";
import type { Kind } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Connection } from "@/lib/kube/connection";
import type { Health } from "@/lib/kube/watch-cache";

/** What a run acts on: a real cluster behind its watch cache, or a rehearsal. */
export interface Cluster {
  readonly context: string;
  /** Absent in a rehearsal. */
  readonly connection?: Connection;
  /** It changes if another cluster comes to answer at the same address. */
  readonly uid: string;
  readonly state: ClusterState;
  readonly health: Health;
  /** Calls back whenever the state or the health changes, and returns the way to stop. */
  subscribe(listener: () => void): () => void;
  /** The same for `state.heartbeats`, which few have to hear of. */
  onHeartbeats(listener: () => void): () => void;
  send(step: Step, signal: AbortSignal): Promise<StepResult>;
  /** Distrusts what is known of a kind until it has been listed again. */
  resync(kind: Kind): void;
  close(): void;
}
