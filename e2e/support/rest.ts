import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import type { Api } from "@/sandbox/api";
import { catchUp } from "@/sandbox/catch-up";
import { NODES } from "@/sandbox/paths";
import { hasStarted, isFinished, isTerminating, ownerOf } from "@/sandbox/pods";
import type { Observer } from "./observer";

const OWNERS = ["/apis/apps/v1/replicasets", "/apis/apps/v1/statefulsets", "/api/v1/replicationcontrollers"];
const SWEEP_MS = 33_000;

/** Returns the way to ask whether the cluster will stay as it is unless someone acts on it. */
export async function restDetector(api: Api, observer: Observer): Promise<() => Promise<boolean>> {
  const dead = (await api.list(NODES)).filter((node) => scripted(node, "dead")).map(({ metadata }) => metadata.name);
  let restedAt: number | undefined;
  return async () => {
    const { changes } = observer;
    if (restedAt !== changes && (await isAtRest(api, observer, dead))) restedAt = changes;
    return restedAt === observer.changes;
  };
}

async function isAtRest(api: Api, observer: Observer, dead: readonly string[]): Promise<boolean> {
  const { changes } = observer;
  const pods = observer.pods.filter(({ gone }) => !gone).map(({ object }) => object);
  if (pods.some((pod) => isChanging(pod, pods, dead)) || awaitsSweep(observer, pods)) return false;
  if ((await api.list("/apis/batch/v1/jobs")).some((job) => owesPods(job, pods))) return false;

  await catchUp(api);
  // A controller whose pod a quota refused tries again after a growing pause. Any change to its object ends the pause.
  const owners = (await Promise.all(OWNERS.map((path) => api.list(path)))).flat();
  const short = owners.filter((owner) => activePods(owner, pods).length < (owner.spec?.replicas ?? 0));
  await Promise.all(short.map((owner) => api.patch(owner, { metadata: { annotations: { nudged: `${Date.now()}` } } })));
  // The scheduler takes a new pod before one that it is retrying, so only a second probe is sure to come after those.
  await catchUp(api);
  await observer.catchUp();
  return observer.changes === changes;
}

const activePods = (owner: Manifest, pods: readonly Manifest[]): Manifest[] =>
  pods.filter((pod) => ownerOf(pod)?.uid === owner.metadata.uid && !isTerminating(pod) && !isFinished(pod));

function isChanging(pod: Manifest, pods: readonly Manifest[], dead: readonly string[]): boolean {
  const node = pod.spec?.nodeName;
  if (!node) {
    const nominated = pod.status?.nominatedNodeName;
    const awaitsVictim = pods.some((other) => other.spec?.nodeName === nominated && isTerminating(other));
    return !conditionOf(pod, "PodScheduled") || (Boolean(nominated) && !awaitsVictim);
  }
  if (dead.includes(node)) return false;
  if (!isTerminating(pod)) return !hasStarted(pod);
  const held = pod.metadata.finalizers?.some((name) => name !== "batch.kubernetes.io/job-tracking");
  return !(held && pod.metadata.deletionGracePeriodSeconds === 0);
}

export const hasEnded = (job: Manifest): boolean =>
  ["Complete", "FailureTarget", "Failed"].some((type) => conditionOf(job, type)?.status === "True");

/** A Job replaces a failed pod only after a pause of ten seconds or more. */
function owesPods(job: Manifest, pods: readonly Manifest[]): boolean {
  const own = pods.filter((pod) => ownerOf(pod)?.uid === job.metadata.uid);
  const awaited =
    job.spec?.podReplacementPolicy === "Failed" ? own.filter((pod) => isTerminating(pod) && !isFinished(pod)) : [];
  const accounted = activePods(job, pods).length + awaited.length + Number(job.status?.succeeded ?? 0);
  return hasEnded(job) ? activePods(job, pods).length > 0 : accounted < Number(job.spec?.parallelism);
}

/** The scheduler does not retry a pod when the pod whose anti-affinity kept it out goes. Only its periodic sweep does. */
const awaitsSweep = ({ removed, changedAt }: Observer, pods: readonly Manifest[]): boolean =>
  performance.now() - changedAt < SWEEP_MS &&
  removed.some(({ object }) => JSON.stringify(object.spec).includes("podAntiAffinity")) &&
  pods.some((pod) => conditionOf(pod, "PodScheduled")?.message?.includes("existing pods anti-affinity"));
