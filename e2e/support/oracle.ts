/** Says what a real drain did, from observation alone. It uses none of the preview's code. */
import type { Outcome } from "@/lib/api/common";
import type { Manifest } from "@/lib/sample/manifest";
import { ownerOf } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { tally, type Result } from "@/test/scenarios/scenario";
import { isSpared, kubectlDrain } from "./kubectl-drain";
import { Observer, type SeenPod } from "./observer";
import { hasEnded } from "./rest";

export interface Observed extends Result {
  /** What made it risky. */
  harms: string[];
}

const DISPOSABLE_PATH = /^(\/var)?\/(tmp|cache|run)(\/|$)/;

export async function drainForReal(sandbox: Sandbox, nodes: readonly string[]): Promise<Observed> {
  const observer = await Observer.start(sandbox);
  try {
    const pods = observer.pods.filter(({ node }) => node && nodes.includes(node));
    await kubectlDrain(sandbox, observer, nodes);
    const endedJobs = (await sandbox.api.list("/apis/batch/v1/jobs")).filter(hasEnded);
    const successors = successorsIn(observer);
    const lastSuccessor = (pod: SeenPod): SeenPod | undefined => {
      const next = successors.get(pod);
      return next?.removal ? lastSuccessor(next) : next;
    };

    const outcomeOf = (pod: SeenPod): Outcome => {
      if (!pod.gone) return !pod.removal && isSpared(pod.object) ? "stays" : "blocked";
      const node = lastSuccessor(pod)?.node;
      if (node) return nodes.includes(node) ? "returns" : "moves";
      const owner = ownerOf(pod.object);
      const wanted =
        owner && !pod.removal?.wasFinished && !endedJobs.some(({ metadata }) => metadata.uid === owner.uid);
      return wanted ? "pending" : "gone";
    };
    const outcomes = pods.map((pod) => [pod.app, outcomeOf(pod)] as const);
    const harms = [
      ...harmsIn(observer),
      ...outcomes.flatMap(([app, outcome]) => (outcome === "returns" ? `${app} returned` : [])),
    ];
    const blocked = outcomes.some(([, outcome]) => outcome === "blocked");
    return { verdict: blocked ? "blocked" : harms.length > 0 ? "risky" : "safe", pods: tally(outcomes), harms };
  } finally {
    observer.stop();
  }
}

/** A StatefulSet's pod is followed by its namesake. Other owners' new pods are matched to removals in order. */
function successorsIn({ removed, replacements }: Observer): Map<SeenPod, SeenPod> {
  const successors = new Map<SeenPod, SeenPod>();
  const unmatched = new Set(replacements);
  for (const pod of removed.filter(({ removal }) => !removal?.wasFinished)) {
    const byName = ownerOf(pod.object)?.kind === "StatefulSet";
    const next = [...unmatched].find(
      (other) => other !== pod && (byName ? other.name === pod.name : other.app === pod.app),
    );
    if (next && unmatched.delete(next)) successors.set(pod, next);
  }
  return successors;
}

function harmsIn(observer: Observer): string[] {
  const apps = [...new Set(observer.pods.map(({ app }) => app))];
  const interrupted = observer.removed.filter(({ removal }) => !removal?.wasFinished);
  const isOneOff = (pod: Manifest): boolean => ["Job", undefined].includes(ownerOf(pod)?.kind);
  return [
    ...observer.appsAtZero.map((app) => `${app} had no Ready pod`),
    ...apps.filter((app) => observer.readyNow(app) < observer.readyAtFirst(app)).map((app) => `${app} ends with fewer`),
    ...interrupted.filter(({ removal }) => removal?.by === "preemption").map(({ name }) => `${name} was preempted`),
    ...interrupted.filter(({ object }) => isOneOff(object)).map(({ name }) => `${name} lost unfinished work`),
    ...interrupted.filter(({ object }) => holdsData(object)).map(({ name }) => `${name} lost data`),
  ];
}

/** It has an emptyDir on disk that is not mounted only at temporary, cache or runtime directories. */
function holdsData({ spec }: Manifest): boolean {
  const volumes = (spec?.volumes ?? []) as { name: string; emptyDir?: { medium?: string } }[];
  const containers = (spec?.containers ?? []) as { volumeMounts?: { name: string; mountPath: string }[] }[];
  return volumes.some(({ name, emptyDir }) => {
    const mounts = containers.flatMap(({ volumeMounts = [] }) => volumeMounts).filter((mount) => mount.name === name);
    const disposable = mounts.length > 0 && mounts.every(({ mountPath }) => DISPOSABLE_PATH.test(mountPath));
    return emptyDir && emptyDir.medium !== "Memory" && !disposable;
  });
}
