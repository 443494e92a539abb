/** Asks the API server about what a drain needs besides its own requests: new pods, and the kubelets' last deletes. */
import { z } from "zod";
import { distinct } from "@/lib/api/group";
import type { Refusal } from "@/lib/api/steps";
import { keyOf, type Pod } from "@/lib/cluster/objects";
import { revisionOf } from "@/lib/cluster/owners/stateful-set";
import { isActive, isDaemon, isFinished } from "@/lib/cluster/pods";
import { replacementFor, sourceOf, workloadUidOf } from "@/lib/cluster/replacement";
import type { ServerAnswers, TemplateAnswer } from "@/lib/cluster/server-answers";
import type { ClusterState } from "@/lib/cluster/state";
import { allWebhooks, intercepts } from "@/lib/cluster/webhooks";
import { controllerOf } from "@/lib/cluster/workloads";
import type { CallOptions } from "./client";
import type { Connection } from "./connection";
import { inTurns, refusalIn, type Ask } from "./dry-run";
import { dryRunCreation } from "./dry-run-creation";
import { exists } from "./exists";
import { struct } from "./objects/fields";
import { requestsMatching, rule } from "./objects/webhooks";
import { removePod } from "./requests";
import { isAllowed } from "./reviews";

interface Asking {
  connection: Connection;
  state: ClusterState;
  ask: Ask;
  onReply: CallOptions["onReply"];
  /** False only where the server has said no. */
  may(verb: string, namespace: string, resource?: string): Promise<boolean>;
}

const NO_RIGHT: Refusal = { cause: "forbidden", message: "" };

const policies = z.object({
  items: z.array(struct({ spec: struct({ matchConstraints: struct({ resourceRules: z.array(rule) }) }) })).default([]),
});

async function read<T>({ connection, ask }: Asking, path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const reply = await ask((limits) => connection.request({ path, ...limits }));
  return "body" in reply ? schema.safeParse(reply.body).data : undefined;
}

async function askAboutCreations(asking: Asking, pods: readonly Pod[]) {
  const { connection, state, ask, onReply, may } = asking;
  const templates = new Map<string, TemplateAnswer[]>();
  const unanswered = new Map<string, Refusal>();
  const asked = new Map<string, Promise<Refusal | undefined>>();
  async function check(pod: Pod): Promise<void> {
    const [controller, next] = [controllerOf(state, pod), replacementFor(state, pod)];
    if (!controller || !next) return;
    const create = async (): Promise<Refusal | undefined> => {
      if (!(await may("create", pod.namespace))) return NO_RIGHT;
      const result = await ask((limits) => dryRunCreation(connection, controller, next, { ...limits, onReply }));
      if (result.outcome !== "answered") return refusalIn(result);
      const { admitted, refusal } = result;
      const template = sourceOf(state, controller, next.name).template.spec;
      const workload = workloadUidOf(controller);
      templates.set(workload, [
        ...(templates.get(workload) ?? []),
        { controller: controller.uid, template, admitted, refusal },
      ]);
    };
    const template = `${controller.uid} ${revisionOf(next)}`;
    if (!asked.has(template)) asked.set(template, create());
    const refusal = await asked.get(template);
    if (refusal) unanswered.set(pod.uid, refusal);
  }
  await Promise.all(pods.filter((pod) => isActive(pod) && !isDaemon(pod)).map(check));
  return { templates, unanswered };
}

async function askAboutReferences({ connection, state, ask, may }: Asking, pods: readonly Pod[]) {
  const needed = pods
    .filter(isActive)
    .flatMap((pod) => replacementFor(state, pod)?.spec.references.map((one) => keyOf(pod.namespace, one)) ?? []);
  const answers = new Map<string, boolean>();
  async function check(key: string): Promise<void> {
    const [namespace = "", kind = "", name = ""] = key.split(/[/ ]/);
    const plural = `${kind.toLowerCase()}s`;
    const answer = (await may("get", namespace, plural))
      ? await ask((limits) => exists(connection, { plural, namespace, name }, limits))
      : undefined;
    if (typeof answer === "boolean") answers.set(key, answer);
  }
  await Promise.all(distinct(needed).map(check));
  return answers;
}

async function askAboutDeletions(asking: Asking, pods: readonly Pod[]) {
  const { connection, state, ask, onReply, may } = asking;
  const [refused, unanswered] = [new Map<string, Refusal>(), new Map<string, Refusal>()];
  if (pods.length === 0) return { refused, unanswered };
  const listed = await read(asking, "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies", policies);
  const byPolicy = listed?.items.some(({ spec }) =>
    requestsMatching(spec?.matchConstraints?.resourceRules).includes("deletions"),
  );
  const webhooks = allWebhooks(state);
  async function check(pod: Pod): Promise<void> {
    const isCovered = byPolicy || webhooks.some((webhook) => intercepts(state, webhook, pod, "deletions"));
    // Policies that cannot be listed may cover it too.
    if (!isCovered && listed) return;
    if (!(await may("delete", pod.namespace))) return void (isCovered && unanswered.set(pod.uid, NO_RIGHT));
    const deletion = { action: "delete", pod, gracePeriodSeconds: 0, dryRun: true } as const;
    const refusal = refusalIn(await ask((limits) => removePod(connection, deletion, { ...limits, onReply })));
    if (refusal) (refusal.cause === "admission" ? refused : unanswered).set(pod.uid, refusal);
  }
  await Promise.all(pods.map(check));
  return { refused, unanswered };
}

interface Request {
  pods: readonly Pod[];
  /** False where the drain's own request is the delete. */
  kubeletsDelete: boolean;
  onReply?: CallOptions["onReply"];
  signal?: AbortSignal;
}

export function serverAnswers(
  connection: Connection,
  state: ClusterState,
  { pods, kubeletsDelete, onReply, signal }: Request,
): Promise<Omit<ServerAnswers, "warnings">> {
  return inTurns(signal, async (ask) => {
    const rights = new Map<string, Promise<boolean | undefined>>();
    // Asking first keeps refused requests out of the audit log, and templates out of memory that could not be used.
    const isGranted = (verb: string, resource: string, namespace?: string): Promise<boolean | undefined> => {
      const key = `${verb} ${resource} ${namespace ?? ""}`;
      const review = (): Promise<boolean> => isAllowed(connection, { verb, group: "", resource, namespace });
      const right = rights.get(key) ?? ask(review).then((answer) => (typeof answer === "boolean" ? answer : undefined));
      rights.set(key, right);
      return right;
    };
    // A right in all namespaces saves a question for each.
    const may = async (verb: string, namespace: string, resource = "pods"): Promise<boolean> =>
      (await isGranted(verb, resource)) === true || (await isGranted(verb, resource, namespace)) !== false;
    const asking = { connection, state, ask, onReply, may };
    const [creations, references, deletions, version] = await Promise.all([
      askAboutCreations(asking, pods),
      askAboutReferences(asking, pods),
      askAboutDeletions(asking, kubeletsDelete ? pods.filter((pod) => !isFinished(pod)) : []),
      read(asking, "/version", z.object({ gitVersion: z.string() })),
    ]);
    return {
      templates: creations.templates,
      references,
      deletions: deletions.refused,
      unanswered: { creations: creations.unanswered, deletions: deletions.unanswered },
      version: version?.gitVersion,
    };
  });
}
