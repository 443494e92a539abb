/** What a real drain cost, from observation alone. It uses none of the preview's code. */
import type { Manifest } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { claimsOf, ownerOf, volumesOf } from "@/sandbox/pods";
import type { Observer, SeenPod } from "./observer";

export interface Harm {
  app: string;
  what: string;
}

export interface Aftermath {
  /** The pod that is there in a removed one's place. */
  successorOf(pod: SeenPod): SeenPod | undefined;
  /** The names of the claims that were there before and are no more. */
  lostClaims: readonly string[];
  volumes: readonly Manifest[];
}

interface Volume {
  name: string;
  emptyDir?: { medium?: string };
  hostPath?: object;
  persistentVolumeClaim?: object;
}

const DISPOSABLE_PATH = /^(\/var)?\/(tmp|cache|run)(\/|$)/;

export function harmsIn(observer: Observer, { successorOf, lostClaims, volumes }: Aftermath): Harm[] {
  // A daemon has one pod fewer for each node that has gone.
  const replicas = observer.pods.filter(({ object }) => ownerOf(object)?.kind !== "DaemonSet");
  const apps = [...new Set(replicas.map(({ app }) => app))];
  const ofApps = (what: string, some: readonly string[]): Harm[] => some.map((app) => ({ app, what }));
  const interrupted = (what: string, test: (pod: SeenPod) => boolean): Harm[] =>
    observer.removed.filter((pod) => !pod.removal?.wasFinished && test(pod)).map(({ app }) => ({ app, what }));
  const isOnNode = (pod: Manifest, volume: Volume): boolean =>
    Boolean(
      volume.hostPath ?? (volume.persistentVolumeClaim && volumesOf(pod, volumes).some(({ spec }) => spec?.hostPath)),
    );
  return [
    ...ofApps("had no Ready pod", observer.appsAtZero),
    ...ofApps(
      "ends with fewer",
      apps.filter((app) => observer.readyNow(app) < observer.readyAtFirst(app)),
    ),
    ...interrupted("was preempted", ({ removal }) => removal?.by === "preemption"),
    ...interrupted("lost unfinished work", ({ object }) => !ownerOf(object) || object.spec?.restartPolicy !== "Always"),
    ...interrupted("lost data", ({ object }) => dataOf(object).some(({ emptyDir }) => emptyDir)),
    ...interrupted("lost its claim", ({ object }) => claimsOf(object).some((claim) => lostClaims.includes(claim))),
    ...interrupted(
      "left its data behind",
      (pod) => successorOf(pod)?.node !== pod.node && dataOf(pod.object).some((volume) => isOnNode(pod.object, volume)),
    ),
  ];
}

/**
 * No container runs, so whether a volume's contents matter cannot be observed. The pod's script says so. Without that, it
 * is each emptyDir on disk that is not mounted only at temporary, cache or runtime directories.
 */
function dataOf(pod: Manifest): Volume[] {
  const volumes = (pod.spec?.volumes ?? []) as unknown as Volume[];
  const declared = scripted(pod, "data")?.split(",");
  if (declared) return volumes.filter(({ name }) => declared.includes(name));
  const containers = (pod.spec?.containers ?? []) as { volumeMounts?: { name: string; mountPath: string }[] }[];
  return volumes.filter(({ name, emptyDir }) => {
    const mounts = containers.flatMap(({ volumeMounts = [] }) => volumeMounts).filter((mount) => mount.name === name);
    const disposable = mounts.length > 0 && mounts.every(({ mountPath }) => DISPOSABLE_PATH.test(mountPath));
    return emptyDir && emptyDir.medium !== "Memory" && !disposable;
  });
}
