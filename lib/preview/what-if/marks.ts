import { memo } from "@/lib/cluster/memo";
import type { Meta } from "@/lib/cluster/objects";
import { CONTROLLER_KINDS, ownerFor } from "@/lib/cluster/owners/list";
import type { Controller } from "@/lib/cluster/owners/owner";
import type { ClusterState } from "@/lib/cluster/state";

/** No real object has it, since the cache drops annotations that it does not know. */
const SUPPOSED = "sluice/supposed";

export const supposed = <T extends Meta>(object: T): T => ({
  ...object,
  annotations: { ...object.annotations, [SUPPOSED]: "" },
});

export const isSupposed = ({ annotations }: Meta): boolean => SUPPOSED in annotations;

/** Those that people write, and that want a number of pods. */
const KINDS = CONTROLLER_KINDS.filter((kind) => ownerFor({ kind }).wanted && !ownerFor({ kind }).isRevision);

const among = memo((controllers: readonly Controller[]) => controllers.filter(isSupposed));

/** The workloads that a manifest has created, grown or given another template. */
export const supposedWorkloads = (state: ClusterState): Controller[] => KINDS.flatMap((kind) => among(state.all(kind)));
