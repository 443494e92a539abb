import type { ObjectOf } from "@/lib/cluster/objects";
import type { Controller, ControllerKind } from "@/lib/cluster/owners/owner";
import type { World } from "../world";
import { runDaemons } from "./daemon-set";
import { syncDeployment } from "./deployment";
import { startJob, syncJob } from "./job";
import { syncLikeForLike } from "./like-for-like";
import { syncReplicas } from "./replica-set";
import { reviseTemplate } from "./restart";
import { keepRevision, syncStatefulSet } from "./stateful-set";
import type { Sync } from "./sync";

/** What the simulation does for one kind of controller. */
interface Control<C extends Controller = Controller> {
  sync(sync: Sync, controller: C): void;
  /** What it does first, once it has been created or changed from outside. */
  applied?(world: World, controller: C, old?: C): void;
}

const CONTROLS: { [K in ControllerKind]: Control<ObjectOf<K>> } = {
  Deployment: { sync: syncDeployment, applied: reviseTemplate },
  ReplicaSet: { sync: syncReplicas },
  ReplicationController: { sync: syncReplicas },
  StatefulSet: { sync: syncStatefulSet, applied: keepRevision },
  Job: { sync: syncJob, applied: startJob },
  DaemonSet: { sync: syncLikeForLike, applied: runDaemons },
};

export const controlOf = ({ kind }: Controller): Control => CONTROLS[kind];
