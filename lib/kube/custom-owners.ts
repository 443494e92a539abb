/** Finds out by discovery how to read what custom owners and operators say of their pods. */
import { z } from "zod";
import { runsToCompletion } from "@/lib/cluster/completion";
import type { OwnerRef, Pod } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { isDaemon, isMirror } from "@/lib/cluster/pods";
import { builtInKind } from "@/lib/cluster/workloads";
import type { Connection } from "./connection";
import { statusOf, type Reply } from "./http/reply";
import { versionPath } from "./list";
import { OPERATOR_RESOURCES } from "./objects/custom";
import type { Resource } from "./objects/resource";
import { groupOf } from "./objects/resources";

const RECHECK_MS = 60_000;
/** Whoever makes a pod writes its owner reference, and that must not lead a request anywhere else. */
const API_VERSION = /^[a-z\d][a-z\d.-]*\/[a-z\d]+$/;
const NAME = /^[a-z\d][\w.:-]*$/i;

const resourceList = z.object({ resources: z.array(z.object({ name: z.string(), kind: z.string() })) });
const apiGroup = z.object({ versions: z.array(z.object({ groupVersion: z.string().regex(API_VERSION) })) });
const scaleReply = z.looseObject({ kind: z.literal("Scale"), metadata: z.object({ uid: z.string() }) });

/** The pod's owner, if only its scale can tell whether it replaces the pod. */
export const customOwnerOf = (pod: Pod): OwnerRef | undefined =>
  pod.owner && !builtInKind(pod.owner) && !isMirror(pod) && !isDaemon(pod) && !runsToCompletion(pod) && !operatorOf(pod)
    ? pod.owner
    : undefined;

export function operatorResourcesFor(pod: Pod): Resource[] {
  const kinds: readonly string[] | undefined = operatorOf(pod)?.reads;
  return kinds ? OPERATOR_RESOURCES.filter(({ kind }) => kinds.includes(kind)) : [];
}

export class CustomOwners {
  private readonly discovered = new Map<string, { at: number; reply: Promise<Reply | undefined> }>();
  private readonly refusedAt = new Map<string, number>();

  constructor(private readonly connection: Connection) {}

  /** In the server's preferred version, where the known one is no longer served. Undefined: the operator is not installed. */
  async asServed(resource: Resource): Promise<Resource | undefined> {
    const reply = await this.discover(`/apis/${groupOf(resource.apiVersion)}`);
    if (reply?.status === 404) return undefined;
    const group = apiGroup.safeParse(reply?.body).data;
    const served = group?.versions.map(({ groupVersion }) => groupVersion) ?? [];
    return served[0] && !served.includes(resource.apiVersion) ? { ...resource, apiVersion: served[0] } : resource;
  }

  /** The owner's Scale, named by its UID. One that has been deleted wants no pod. Undefined: it has none, or did not say. */
  async scaleOf(namespace: string, { apiVersion, kind, name, uid }: OwnerRef): Promise<object | undefined> {
    const right = `${apiVersion} ${kind} ${namespace}`;
    const wasRefused = Date.now() < (this.refusedAt.get(right) ?? 0) + RECHECK_MS;
    if (wasRefused || !API_VERSION.test(apiVersion) || !NAME.test(name)) return undefined;
    const { resources = [] } = resourceList.safeParse((await this.discover(versionPath(apiVersion)))?.body).data ?? {};
    const plural = resources.find((one) => one.kind === kind && !one.name.includes("/"))?.name;
    if (!resources.some((one) => one.name === `${plural}/scale`)) return undefined;

    const path = `${versionPath(apiVersion)}/namespaces/${namespace}/${plural}/${name}/scale`;
    const reply = await this.connection.request({ path, patient: true }).catch(() => undefined);
    if (reply?.status === 403) this.refusedAt.set(right, Date.now());
    const scale = scaleReply.safeParse(reply?.body).data;
    const isDeleted = reply?.status === 404 && statusOf(reply.body)?.details?.name === name;
    if (!scale && !isDeleted) return undefined;
    return { ...(scale?.metadata.uid === uid && scale), metadata: { namespace, name: uid } };
  }

  private discover(path: string): Promise<Reply | undefined> {
    const known = this.discovered.get(path);
    if (known && Date.now() < known.at + RECHECK_MS) return known.reply;
    const reply = this.connection.request({ path, patient: true }).catch(() => undefined);
    this.discovered.set(path, { at: Date.now(), reply });
    return reply;
  }
}
