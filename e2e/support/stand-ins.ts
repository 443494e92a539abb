/** Stand-ins for operators. Each does to a real control plane the one thing that its operator does in a drain. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { conditionOf, type Json, type Manifest } from "@/lib/sample/manifest";
import { ignoring } from "@/sandbox/api";
import { collectionOf, NODES } from "@/sandbox/paths";
import { isServing, isTerminating } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { budget, object, webhook } from "@/test/builders";
import { broker, launcher, osdBudget, pgInstance, podUnder } from "@/test/operators";
import { mockServer, type Handler } from "./mock-server";

const BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";

/** Defines the object's kind if need be, and creates it. */
export async function install({ api }: Sandbox, manifest: Manifest, subresources?: Json): Promise<Manifest> {
  const [group, version] = manifest.apiVersion.split("/");
  const path = collectionOf(manifest).replace(/chs$/, "ches");
  const plural = path.slice(path.lastIndexOf("/") + 1);
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: version, served: true, storage: true, schema, subresources }];
  const spec = { group, scope: "Namespaced", names: { kind: manifest.kind, plural }, versions };
  const definition = object(["apiextensions.k8s.io/v1", "CustomResourceDefinition"], `${plural}.${group}`, { spec });
  await api.apply(definition);
  await until(
    `${plural} to be served`,
    async () => conditionOf(await api.get(definition), "Established")?.status === "True",
  );
  await api.delete(`${path}/${manifest.metadata.name}`).catch(ignoring(404));
  return until(plural, () => api.create(manifest, path).catch(ignoring(404)));
}

export interface Seen {
  api: Sandbox["api"];
  /** Of the namespace `default`. */
  pods: Manifest[];
  isCordoned(pod: Manifest): boolean;
}
export type Reconcile = (seen: Seen) => Promise<unknown>;

/** Runs a controller until the returned function is called. */
export function runController({ api }: Sandbox, reconcile: Reconcile): () => Promise<void> {
  let isStopped = false;
  const loop = async (): Promise<void> => {
    for (; !isStopped; await sleep(100)) {
      const [pods, nodes] = await Promise.all([api.list("/api/v1/namespaces/default/pods"), api.list(NODES)]);
      const cordoned = nodes.flatMap(({ metadata, spec }) => (spec?.unschedulable ? metadata.name : []));
      const isCordoned = (pod: Manifest): boolean => cordoned.includes(pod.spec?.nodeName ?? "");
      await reconcile({ api, pods, isCordoned }).catch(ignoring(404, 409));
    }
  };
  const running = loop();
  return () => {
    isStopped = true;
    return running;
  };
}

const labelOf = (pod: Manifest, key: string): string | undefined => pod.metadata.labels?.[key];

async function recreate({ api, pods }: Seen, wanted: readonly Manifest[]): Promise<void> {
  for (const pod of wanted)
    if (!pods.some(({ metadata }) => metadata.name === pod.metadata.name)) await api.create(pod);
}

/** Moves a role off a cordoned node. */
export const switchOver =
  (label: string, leading: string): Reconcile =>
  async ({ api, pods, isCordoned }) => {
    const leader = pods.find((pod) => labelOf(pod, label) === leading && isCordoned(pod));
    const standby = pods.find((pod) => labelOf(pod, label) === "replica" && isServing(pod) && !isCordoned(pod));
    if (!leader || !standby) return;
    await api.patch(leader, { metadata: { labels: { [label]: "replica" } } });
    await api.patch(standby, { metadata: { labels: { [label]: leading } } });
  };

export const cloudNativePg =
  (cluster: Manifest, names: readonly string[]): Reconcile =>
  async (seen) => {
    await recreate(
      seen,
      names.map((name) => pgInstance(cluster, name, "", "replica")),
    );
    await switchOver("cnpg.io/instanceRole", "primary")(seen);
  };

/** Keeps as many pods as its object's `spec.replicas` says, under generated names. */
export const cloneSet =
  (set: Manifest): Reconcile =>
  async ({ api, pods }) => {
    const { replicas = 0 } = (await api.get(set)).spec ?? {};
    const own = pods.filter((pod) => labelOf(pod, "app") === set.metadata.name && !isTerminating(pod));
    const surplus = own.find((pod) => !isServing(pod)) ?? own[0];
    if (own.length > replicas && surplus) await api.delete(surplus);
    const name = `${set.metadata.name}-x${crypto.randomUUID().slice(0, 4)}`;
    if (own.length < replicas) await api.create(podUnder(set, name, ""));
  };

/** A webhook that turns evictions away with this message, and keeps the names of the pods that were really asked for. */
export async function evictionWebhook(sandbox: Sandbox, name: string, message: string): Promise<Set<string>> {
  const asked = new Set<string>();
  const handle: Handler = ({ body }) => {
    const { apiVersion, kind, request } = JSON.parse(body) as Json & { request: Json & { name: string } };
    if (!request.dryRun) asked.add(request.name);
    return { apiVersion, kind, response: { uid: request.uid, allowed: false, status: { code: 429, message } } };
  };
  const { cert, key } = sandbox.tlsFiles;
  const { url, received } = await mockServer(handle, { cert: readFileSync(cert), key: readFileSync(key) });
  const clientConfig = { url, caBundle: btoa(sandbox.ca) };
  await sandbox.api.create(webhook(name, ["pods/eviction"], { clientConfig, sideEffects: "NoneOnDryRun" }));
  const probe = object(["policy/v1", "Eviction"], "none", {}, { namespace: "default" });
  await until("the webhook to be called", async () => {
    await sandbox.api
      .create(probe, "/api/v1/namespaces/default/pods/none/eviction?dryRun=All")
      .catch(ignoring(404, 429));
    return received.length > 0;
  });
  return asked;
}

/** Restarts the brokers whose eviction was asked for, one at a time. */
export const strimzi =
  (set: Manifest, names: readonly string[], asked: Set<string>): Reconcile =>
  async (seen) => {
    const { api, pods, isCordoned } = seen;
    await recreate(
      seen,
      names.map((name) => broker(set, name, "")),
    );
    const marked = pods.find((pod) => asked.has(pod.metadata.name) && isCordoned(pod));
    if (marked && pods.filter(isServing).length === names.length) await api.delete(marked);
  };

/** Starts a second launcher once the first's eviction was asked for, and ends the first when that runs. */
export const kubeVirt =
  (machine: Manifest, asked: Set<string>): Reconcile =>
  async (seen) => {
    const source = seen.pods.find(({ metadata }) => asked.has(metadata.name));
    if (!source) return;
    await recreate(seen, [launcher(machine, "target", "")]);
    if (seen.pods.some((pod) => pod !== source && isServing(pod))) await seen.api.delete(source);
  };

/** Swaps the one budget of all OSDs for budgets that shut the other hosts, for as long as an OSD is down. */
export const rook =
  (hosts: readonly string[]): Reconcile =>
  async ({ api, pods }) => {
    const HOST = "topology-location-host";
    const down = pods.find((pod) => !isServing(pod));
    const shutting = (host: string): Manifest =>
      budget(`rook-ceph-osd-host-${host}`, { maxUnavailable: 0, selector: { matchLabels: { [HOST]: host } } });
    const wanted = down ? hosts.filter((host) => host !== labelOf(down, HOST)).map(shutting) : [osdBudget];
    const present = await api.list(BUDGETS);
    const lacking = (some: Manifest[], others: Manifest[]): Manifest[] =>
      some.filter((one) => !others.some(({ metadata }) => metadata.name === one.metadata.name));
    for (const one of lacking(wanted, present)) await api.create(one);
    for (const one of lacking(present, wanted)) await api.delete(one);
  };

/** Deletes the budget of a cordoned node's instance manager once no pod there mounts a claim. */
export const longhorn: Reconcile = async ({ api, pods, isCordoned }) => {
  const there = pods.filter(isCordoned);
  if (there.some(({ spec }) => spec?.volumes?.some((volume) => volume.persistentVolumeClaim))) return;
  for (const { metadata } of there) await api.delete(`${BUDGETS}/${metadata.name}`);
};
