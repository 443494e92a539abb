/** Which of a pod's volumes hold data that does not move with it. docs/findings.md goes through every kind. */
import { ANNOTATIONS } from "./annotations";
import type { Claim, Pod } from "./objects";
import { ownerOf } from "./owners/list";
import type { EmptyDir, HostPath, MountedVolume } from "./pod-spec";
import { originOf } from "./replacement";
import type { ClusterState } from "./state";
import { claimsOf, volumeOf } from "./volumes";
import { operatorOf } from "./operators/list";

const RUNTIME = /^\/(run|var\/run|var\/lock|dev\/shm)(\/|$)/;
const CACHE = /\/\.?([\w.]+[-_])?caches?(\/|$)/i;
const TEMPORARY = /\/\.?([\w.]+[-_])?te?mp(?=\/|$)/i;
const BELOW_TEMPORARY = new RegExp(`${TEMPORARY.source}/.`, "i");

/** Proxies and agents whose volumes hold certificates, sockets and configuration that they fetch again. */
const SIDECARS =
  /^(istio-(proxy|init|validation)|linkerd-(proxy|init)|consul-(dataplane|connect-inject-init)|kuma-(sidecar|init)|vault-agent(-init)?|daprd|cloud-?sql-proxy)$/;

/** The names under which CSI drivers keep their sockets, and Argo CD what it fetches again. */
const KNOWN_SCRATCH = /(^|-)sockets?(-dir)?$|^(helm-working-dir|gpg-keyring|plugins-home|argocd-home)$/;

/** What a pod finds there belongs to the node, and the next node has its own. */
const NODE_PATHS =
  /^\/($|(dev|proc|sys|run|etc|boot|usr|lib|lib64|bin|sbin|opt\/cni|var\/(run|lock|log|lib\/(kubelet|docker|containerd|containers|cni)))(\/|$))|\.sock(et)?$/;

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

function isScratch(state: ClusterState, pod: Pod, { name, mounts }: MountedVolume): boolean {
  if (isDeclaredScratch(state, pod, name) || KNOWN_SCRATCH.test(name) || operatorOf(pod)?.scratch?.test(name))
    return true;
  // Where a file leaves mounts out, its name is the only sign.
  if (mounts.length === 0) return isDisposablePath(state, pod, `/${name}`);
  // The replacement runs the init containers again, so only what the others write can be lost.
  const isInit = (container: string): boolean =>
    pod.spec.containers.some((each) => each.name === container && each.role === "init");
  const running = mounts.filter(({ container }) => !isInit(container));
  const written = running.filter(({ container, readOnly }) => !readOnly && !SIDECARS.test(container));
  return written.every(({ path }) => isDisposablePath(state, pod, path));
}

function wasInjected(state: ClusterState, pod: Pod, dir: EmptyDir): boolean {
  const template = originOf(state, pod)?.spec;
  if (!template || template.emptyDirs.some(({ name }) => name === dir.name)) return false;
  // Injectors bring a container along. Without one, the template may just as well be incomplete or edited.
  return dir.mounts.some(({ container }) => !template.containers.some(({ name }) => name === container));
}

/** The emptyDirs and generic ephemeral volumes that are deleted with the pod, scratch space aside. */
export const dataDeletedWith = (state: ClusterState, pod: Pod): MountedVolume[] =>
  [
    ...pod.spec.emptyDirs.filter((dir) => !dir.inMemory && !wasInjected(state, pod, dir)),
    ...pod.spec.ephemeralVolumes.filter(({ mounts }) => mounts.length > 0),
  ].filter((volume) => !isScratch(state, pod, volume));

/** Claims that last only as long as the pod: those that were deleted while in use, and those that it owns. */
export const claimsEndingWith = (state: ClusterState, pod: Pod): Claim[] =>
  claimsOf(state, pod).filter(
    ({ name, deletedAt, ownerPods }) =>
      pod.spec.claims.includes(name) && (deletedAt !== undefined || ownerPods.includes(pod.uid)),
  );

const holdsData = ({ path, type }: Pick<HostPath, "path" | "type">): boolean =>
  !/Socket|Device/.test(type) && !NODE_PATHS.test(path);

/** The directories on its node's disk that the pod writes data to, directly or through a claim. */
export function dataOnNode(state: ClusterState, pod: Pod): { path: string; claim?: string }[] {
  const inline = pod.spec.hostPaths.filter((volume) => holdsData(volume) && !isScratch(state, pod, volume));
  const claimed = claimsOf(state, pod).flatMap((claim) => {
    const path = volumeOf(state, claim)?.hostPath;
    const writes = pod.spec.claims.includes(claim.name) && !pod.spec.readOnlyClaims.includes(claim.name);
    return path && writes && holdsData({ path, type: "" }) ? [{ path, claim: claim.name }] : [];
  });
  return [...inline.map(({ path }) => ({ path })), ...claimed];
}
