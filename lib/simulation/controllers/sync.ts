import type { Pod } from "@/lib/cluster/objects";
import { isFinished, isServing, livePod } from "@/lib/cluster/pods";
import type { World } from "../world";
import type { Vacancies } from "./vacancies";

/** What a controller has to hand while it brings one workload in line. */
export interface Sync {
  world: World;
  vacancies: Vacancies;
  /** Whether the time has come. If not, the workload is synced again when it has. */
  reached(time: number): boolean;
}

export const isAvailable = (sync: Sync, pod: Pod, { minReadySeconds }: { minReadySeconds: number }): boolean =>
  isServing(pod) && (minReadySeconds === 0 || sync.reached((pod.readyAt ?? 0) + minReadySeconds * 1000));

export function hasStopped({ world }: Sync, pod: Pod): boolean {
  const live = livePod(world.state, pod);
  return !live || isFinished(live);
}
