/** Which of a pod's volumes hold data that does not move with it. */
import { ANNOTATIONS } from "./annotations";
import { isStore } from "./application";
import type { Claim, Pod } from "./objects";
import { operatorOf } from "./operators/list";
import { ownerOf } from "./owners/list";
import { isSidecar, type EmptyDir, type EphemeralVolume, type HostPath, type MountedVolume } from "./pod-spec";
import { originOf } from "./replacement";
import type { ClusterState } from "./state";
import { claimsOf, volumeOf } from "./volumes";

const RUNTIME = /^\/(run|var\/run|var\/lock|dev\/shm)(\/|$)/;
const CACHE = /\/\.?([\w.]+[-_])?caches?(\/|$)/i;
const TEMPORARY = /\/\.?([\w.]+[-_])?te?mp(?=\/|$)/i;
const BELOW_TEMPORARY = new RegExp(`${TEMPORARY.source}/.`, "i");

const DATABASE = /[/-](data|db|pgdata|wal)\/?$/;

/** The names under which CSI drivers keep their sockets, and Argo CD what it fetches again. */
const KNOWN_SCRATCH = /(^|-)sockets?(-dir)?$|^(helm-working-dir|gpg-keyring|plugins-home|argocd-home)$/;

/** Kernel and runtime file systems, logs, and what the kubelet, its plugins and the runtimes keep for this one node. */
const NODE_TREES =
  /^\/(dev|proc|sys|run|boot|(usr\/)?lib\/modules|usr\/(src|libexec\/kubernetes|share\/(zoneinfo|ca-certificates))|opt\/cni|etc\/(cni|kubernetes|ssl|pki|systemd|containerd|docker|modprobe\.d)|var\/(run|lock|log|lib\/(kubelet|containerd|cni|calico|(docker|containers)(?!.*\/volumes))))(\/|$)|\.sock(et)?$/;

/** Whoever mounts one of these whole is after the node's own files. A directory below it may be anyone's. */
const NODE_ROOTS =
  /^\/((usr\/(local\/)?)?(s?bin|lib|lib64)|usr|etc(\/(localtime|timezone|hosts|hostname|machine-id|os-release|passwd|group|resolv\.conf))?)?\/?$/;

const isUnder = (path: string, folder: string): boolean => `${path}/`.startsWith(folder.replace(/\/*$/, "/"));

/** A set without claims has nowhere else to keep its data, and defaults such as Kafka's put it below /tmp. */
const mayKeepDataInTmp = (pod: Pod): boolean => ownerOf(pod.owner).keepsNames === true && pod.spec.claims.length === 0;

function isDisposablePath(state: ClusterState, pod: Pod, path: string): boolean {
  if (RUNTIME.test(path) || CACHE.test(path)) return true;
  if (state.scratch.some((entry) => entry.startsWith("/") && isUnder(path, entry))) return true;
  return TEMPORARY.test(path) && !(mayKeepDataInTmp(pod) && BELOW_TEMPORARY.test(path));
}

function isDeclaredScratch(state: ClusterState, { annotations }: Pod, name: string): boolean {
  const listed = annotations[ANNOTATIONS.safeToEvictVolumes]?.split(",").map((each) => each.trim());
  return state.scratch.includes(name) || annotations[ANNOTATIONS.safeToEvict] === "true" || !!listed?.includes(name);
}

function whyDisposable(state: ClusterState, pod: Pod, { name, mounts }: MountedVolume): string | undefined {
  if (isDeclaredScratch(state, pod, name)) return "declared as scratch space";
  if (KNOWN_SCRATCH.test(name) || operatorOf(pod)?.scratch?.test(name)) return "filled anew for each pod";
  // Where a file leaves mounts out, its name is the only sign.
  if (mounts.length === 0) return isDisposablePath(state, pod, `/${name}`) ? "named as temporary" : undefined;
  // The replacement runs the init containers again, so only what the others write can be lost.
  const isInit = (container: string): boolean =>
    pod.spec.containers.some((each) => each.name === container && each.role === "init");
  const written = mounts.filter(({ container, readOnly }) => !readOnly && !isInit(container) && !isSidecar(container));
  if (written.length === 0) return "filled anew for each pod";
  return written.every(({ path }) => isDisposablePath(state, pod, path)) ? "mounted at a temporary path" : undefined;
}

function wasInjected(state: ClusterState, pod: Pod, dir: EmptyDir): boolean {
  const template = originOf(state, pod)?.spec;
  if (!template || template.emptyDirs.some(({ name }) => name === dir.name)) return false;
  // Injectors bring a container along. Without one, the template may just as well be incomplete or edited.
  return dir.mounts.some(({ container }) => !template.containers.some(({ name }) => name === container));
}

export const volumesDeletedWith = ({ spec }: Pod): (EmptyDir | EphemeralVolume)[] => [
  ...spec.emptyDirs,
  ...spec.ephemeralVolumes.filter(({ mounts }) => mounts.length > 0),
];

const holdsDatabase = ({ spec }: Pod, { name, mounts }: MountedVolume): boolean =>
  mounts.some(({ container, path, readOnly }) => {
    const image = spec.containers.find((each) => each.name === container)?.image ?? "";
    const isStoresOwn = isStore(image) && (/^\/(var|bitnami)\//.test(path) || DATABASE.test(`/${name}`));
    return !readOnly && (DATABASE.test(path) || isStoresOwn);
  });

/** Why such a volume holds nothing that has to last, if there is a reason to think so. */
export function whyScratch(state: ClusterState, pod: Pod, volume: EmptyDir | EphemeralVolume): string | undefined {
  if ("inMemory" in volume && wasInjected(state, pod, volume)) return "injected with a sidecar";
  return (
    whyDisposable(state, pod, volume) ??
    ("inMemory" in volume && volume.inMemory && !holdsDatabase(pod, volume) ? "in memory" : undefined)
  );
}

/** Claims that last only as long as the pod: those that were deleted while in use, and those that it owns. */
export const claimsEndingWith = (state: ClusterState, pod: Pod): Claim[] =>
  claimsOf(state, pod).filter(
    ({ name, deletedAt, ownerPods }) =>
      pod.spec.claims.includes(name) && (deletedAt !== undefined || ownerPods.includes(pod.uid)),
  );

/** A hostPath, mounted directly as `volume` or through a claim. */
export interface NodeDirectory {
  path: string;
  volume?: HostPath;
  claim?: string;
}

/** The directories on its node's disk that the pod can write to. */
export function directoriesOnNode(state: ClusterState, pod: Pod): NodeDirectory[] {
  const inline = pod.spec.hostPaths.filter(
    ({ type, mounts }) =>
      !/Socket|Device/.test(type) && !(mounts.length > 0 && mounts.every(({ readOnly }) => readOnly)),
  );
  const claimed = claimsOf(state, pod).flatMap((claim) => {
    const path = volumeOf(state, claim)?.hostPath;
    const writes = pod.spec.claims.includes(claim.name) && !pod.spec.readOnlyClaims.includes(claim.name);
    return path && writes ? [{ path, claim: claim.name }] : [];
  });
  return [...inline.map((volume) => ({ path: volume.path, volume })), ...claimed];
}

export function whyNoData(state: ClusterState, pod: Pod, { path, volume }: NodeDirectory): string | undefined {
  if (NODE_TREES.test(path) || NODE_ROOTS.test(path)) return "the node's own, and the next node has its like";
  return volume && whyDisposable(state, pod, volume);
}
