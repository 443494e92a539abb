import { z } from "zod";
import { count, listed } from "@/lib/api/common";
import { isSluiceError } from "@/lib/api/errors";
import { metadataOf, OUT_OF_SERVICE, taintsWith } from "@/lib/api/marks";
import type { PodRef, Step, StepResult } from "@/lib/api/steps";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { annotationsOf } from "@/lib/cluster/cordon-note";
import type { Pod } from "@/lib/cluster/objects";
import { isLeftover } from "@/lib/cluster/pods";
import { appsV1, coreV1 } from "./client";
import type { Connection } from "./connection";
import { createJob, deleteJob, hasExisted } from "./jobs";
import { listPages } from "./list";
import { convert } from "./objects/convert";
import { nodes } from "./objects/nodes";
import { pods } from "./objects/pods";
import { refusalFor } from "./refusals";
import { addressOf, patchNode, removePod, resultOf } from "./requests";

type StepOf<Action extends Step["action"]> = Step & { action: Action };

const identified = z.object({ metadata: z.object({ uid: z.string() }) });

/** `gone` if the name is free or has passed to another object; undefined if the object is there or cannot be seen. */
async function checkGone(
  connection: Connection,
  { key, uid }: PodRef,
  signal: AbortSignal,
): Promise<StepResult | undefined> {
  const address = addressOf("pods", key);
  const reply = await coreV1(connection, (api) => api.readNamespacedPod(address.name, address.namespace), { signal });
  const result = resultOf(reply, address);
  // Without the right to get it, the UID precondition still protects a namesake.
  if (result.outcome !== "done") return reply.status === 403 ? undefined : result;
  const found = identified.safeParse(reply.body).data?.metadata.uid;
  return found && found !== uid ? { outcome: "gone" } : undefined;
}

const tainted = z.object({ spec: z.object({ taints: z.array(z.looseObject({ key: z.string() })).default([]) }) });

/** The cache drops when each was added. The patch's resource version guards against a change since this read. */
async function taintsOf(connection: Connection, node: string, signal: AbortSignal): Promise<{ key: string }[]> {
  for await (const { items } of listPages(connection, nodes, { fieldSelector: `metadata.name=${node}`, signal }))
    if (items[0]) return tainted.parse(items[0]).spec.taints;
  return [];
}

async function setCordon(connection: Connection, step: StepOf<"patch-node">, signal: AbortSignal): Promise<StepResult> {
  const { node, resourceVersion, marks = {} } = step;
  const taints = OUT_OF_SERVICE in marks ? taintsWith(await taintsOf(connection, node, signal), marks) : undefined;
  const body = {
    metadata: { resourceVersion, labels: metadataOf(marks).labels, annotations: annotationsOf(step) },
    spec: { unschedulable: step.unschedulable || null, taints },
  };
  return patchNode(connection, node, body, { signal });
}

/** The API server checks the precondition last, so a repeat could spend a namesake's budget. */
async function remove(
  connection: Connection,
  step: StepOf<"evict" | "delete">,
  signal: AbortSignal,
): Promise<StepResult> {
  const early = step.repeat ? await checkGone(connection, step.pod, signal) : undefined;
  return early ?? removePod(connection, step, { signal });
}

async function setRestartedAt(
  connection: Connection,
  { key, uid }: PodRef,
  restartedAt: string | null,
  signal: AbortSignal,
): Promise<StepResult> {
  const template = { metadata: { annotations: { [ANNOTATIONS.restartedAt]: restartedAt } } };
  const address = addressOf("deployments", key);
  const patch = { metadata: { uid }, spec: { template } };
  const reply = await appsV1(
    connection,
    (api) => api.patchNamespacedDeployment(address.name, address.namespace, patch),
    { signal },
  );
  const result = resultOf(reply, address);
  // A UID cannot change, so a patch that names one fails on a namesake.
  const isNamesake =
    result.outcome === "refused" && /metadata\.uid: .*immutable|UID in precondition/.test(result.message);
  return isNamesake ? { outcome: "gone" } : result;
}

/** A restart bypasses eviction, so it must not move a pod that admission protects. */
async function surge(connection: Connection, step: StepOf<"surge">, signal: AbortSignal): Promise<StepResult> {
  const dryRun = await removePod(connection, { action: "evict", pod: step.pod, dryRun: true }, { signal });
  const mayGo = dryRun.outcome === "done" || (dryRun.outcome === "refused" && dryRun.cause === "budget");
  if (!mayGo) return dryRun;
  const result = await setRestartedAt(connection, step.deployment, step.restartedAt, signal);
  // `gone` would be taken as said of the pod.
  if (result.outcome !== "gone") return result;
  return { outcome: "refused", cause: "rejected", message: `The Deployment ${step.deployment.key} no longer exists.` };
}

async function confirmEmpty(
  connection: Connection,
  { node, staying }: StepOf<"confirm-empty" | "create-job">,
  signal: AbortSignal,
): Promise<StepResult> {
  const left: string[] = [];
  for await (const { items } of listPages(connection, pods, { fieldSelector: `spec.nodeName=${node}`, signal })) {
    for (const pod of items.map((raw) => convert(pods, raw) as Pod)) {
      if (isLeftover(pod, staying)) left.push(pod.key);
    }
  }
  if (left.length === 0) return { outcome: "done" };
  const message = `${node} still holds ${count(left.length, "pod")}: ${listed(left)}.`;
  return { outcome: "refused", cause: "conflict", message };
}

async function startJob(connection: Connection, step: StepOf<"create-job">, signal: AbortSignal): Promise<StepResult> {
  if (step.repeat && (await hasExisted(connection, step, signal))) return { outcome: "done" };
  const emptiness = await confirmEmpty(connection, step, signal);
  if (emptiness.outcome !== "done") return emptiness;
  return createJob(connection, step, { signal }).catch((error: unknown) => {
    if (!isSluiceError(error) || error.code !== "invalid") throw error;
    return { outcome: "refused", cause: "rejected", message: error.message };
  });
}

/** One attempt, with a deadline on each request. It never throws. */
export async function sendStep(connection: Connection, step: Step, signal: AbortSignal): Promise<StepResult> {
  try {
    switch (step.action) {
      case "patch-node":
        return await setCordon(connection, step, signal);
      case "evict":
      case "delete":
        return await remove(connection, step, signal);
      case "surge":
        return await surge(connection, step, signal);
      case "restore":
        return await setRestartedAt(connection, step.deployment, step.restartedAt, signal);
      case "create-job":
        return await startJob(connection, step, signal);
      case "delete-job":
        return await deleteJob(connection, step.job, signal);
      case "confirm-empty":
        return await confirmEmpty(connection, step, signal);
    }
  } catch (error) {
    return { outcome: "refused", ...refusalFor(error) };
  }
}
