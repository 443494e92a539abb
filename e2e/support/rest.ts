import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { isDenial, type Api } from "@/sandbox/api";
import { catchUp } from "@/sandbox/catch-up";
import { CLAIMS, NODES, VOLUMES } from "@/sandbox/paths";
import { awaitsVolume, claimsOf, hasStarted, isFinished, isTerminating, ownerOf } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { kubernetesVersion } from "@/sandbox/tools";
import type { Observer } from "./observer";

const OWNERS = ["/apis/apps/v1/replicasets", "/apis/apps/v1/statefulsets", "/api/v1/replicationcontrollers"];
const SWEEP_MS = 33_000;
/** Before 1.33 the scheduler lets a pod sit out its back-off, even with nothing else to do. */
const backoffMs = (): number => (Number(kubernetesVersion().split(".")[1]) < 33 ? 11_000 : 0);

/** Returns the way to ask whether the cluster will stay as it is unless someone acts on it. */
export async function restDetector({ api, isGrowing }: Sandbox, observer: Observer): Promise<() => Promise<boolean>> {
  const dead = (await api.list(NODES)).filter((node) => scripted(node, "dead")).map(({ metadata }) => metadata.name);
  let restedAt: number | undefined;
  return async () => {
    const { changes } = observer;
    if (isGrowing()) return false;
    if (restedAt !== changes && (await isAtRest(api, observer, dead))) restedAt = changes;
    return restedAt === observer.changes;
  };
}

async function isAtRest(api: Api, observer: Observer, dead: readonly string[]): Promise<boolean> {
  const { changes } = observer;
  const pods = observer.pods.filter(({ gone }) => !gone).map(({ object }) => object);
  const changing = pods.filter((pod) => isChanging(pod, pods, dead));
  if (changing.some((pod) => !isFinished(pod)) || awaitsScheduler(observer, pods)) return false;
  if (!(await Promise.all(changing.map((pod) => cannotBeDeleted(api, pod)))).every(Boolean)) return false;
  if ((await api.list("/apis/batch/v1/jobs")).some((job) => owesPods(job, pods))) return false;

  if ((await isBinding(api, pods)) || (await countsEviction(api)) || (await awaitsCollector(api, pods))) return false;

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
  if (!isTerminating(pod)) return !hasStarted(pod) && !(awaitsVolume(pod) && isUsedElsewhere(pod, pods));
  const held = pod.metadata.finalizers?.some((name) => name !== "batch.kubernetes.io/job-tracking");
  return !(held && pod.metadata.deletionGracePeriodSeconds === 0);
}

const isUsedElsewhere = (pod: Manifest, pods: readonly Manifest[]): boolean =>
  pods.some(
    (other) =>
      other.spec?.nodeName !== pod.spec?.nodeName &&
      hasStarted(other) &&
      !isFinished(other) &&
      claimsOf(other).some((claim) => claimsOf(pod).includes(claim)),
  );

/** A new claim that a free volume would serve, or a deleted one that no pod holds any more. */
async function isBinding(api: Api, pods: readonly Manifest[]): Promise<boolean> {
  if (pods.every((pod) => claimsOf(pod).length === 0)) return false;
  const [claims, volumes] = await Promise.all([api.list(CLAIMS), api.list(VOLUMES)]);
  const isHeld = ({ metadata }: Manifest): boolean =>
    pods.some((pod) => pod.spec?.nodeName && claimsOf(pod).includes(metadata.name));
  const hasFree = volumes.some(({ status }) => status?.phase === "Available");
  return claims.some((claim) => (isTerminating(claim) ? !isHeld(claim) : hasFree && claim.status?.phase === "Pending"));
}

/**
 * An eviction spends its budget a moment before its pod begins to terminate. A budget that missed the termination counts
 * it against the pod's namesake, for two minutes.
 */
export const countsEviction = async (api: Api): Promise<boolean> =>
  (await api.list("/apis/policy/v1/poddisruptionbudgets")).some(({ status }) => status?.disruptedPods);

/** The garbage collector ends the pods of a node that is out of service, and looks every 20 s. */
async function awaitsCollector(api: Api, pods: readonly Manifest[]): Promise<boolean> {
  const off = (await api.list(NODES))
    .filter(({ spec }) => spec?.taints?.some(({ key }) => key === "node.kubernetes.io/out-of-service"))
    .map(({ metadata }) => metadata.name);
  return pods.some((pod) => pod.metadata.deletionGracePeriodSeconds && off.includes(pod.spec?.nodeName ?? ""));
}

const cannotBeDeleted = (api: Api, pod: Manifest): Promise<boolean> =>
  api.delete(pod, { gracePeriodSeconds: 0, dryRun: ["All"] }).then(() => false, isDenial);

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

const awaitsScheduler = (observer: Observer, pods: readonly Manifest[]): boolean =>
  awaitsSweep(observer, pods) ||
  (performance.now() - observer.changedAt < backoffMs() && pods.some(({ spec }) => !spec?.nodeName));

/** The scheduler does not retry a pod when the pod whose anti-affinity kept it out goes. Only its periodic sweep does. */
const awaitsSweep = ({ removed, changedAt }: Observer, pods: readonly Manifest[]): boolean =>
  performance.now() - changedAt < SWEEP_MS &&
  removed.some(({ object }) => JSON.stringify(object.spec).includes("podAntiAffinity")) &&
  pods.some((pod) => conditionOf(pod, "PodScheduled")?.message?.includes("existing pods anti-affinity"));
