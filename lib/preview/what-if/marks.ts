import { memo } from "@/lib/cluster/memo";
import type { Meta } from "@/lib/cluster/objects";
import type { Controller } from "@/lib/cluster/owners/owner";
import type { ClusterState } from "@/lib/cluster/state";

/** No real object has it, since the cache drops annotations that it does not know. */
const SUPPOSED = "sluice/supposed";

export const supposed = <T extends Meta>(object: T): T => ({
  ...object,
  annotations: { ...object.annotations, [SUPPOSED]: "" },
});

export const isSupposed = ({ annotations }: Meta): boolean => SUPPOSED in annotations;

const among = memo((controllers: readonly Controller[]) => controllers.filter(isSupposed));

/** The workloads that a manifest has created, grown or given another template. */
export const supposedWorkloads = (state: ClusterState): Controller[] =>
  (["Deployment", "StatefulSet", "Job"] as const).flatMap((kind) => among(state.all(kind)));
