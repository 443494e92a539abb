/** Says what a real drain did, from observation alone. It uses none of the preview's code. */
import type { Outcome } from "@/lib/api/common";
import { CLAIMS, VOLUMES } from "@/sandbox/paths";
import { ownerOf } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { uidOf } from "@/sandbox/watch";
import { tally, type Result } from "@/test/scenarios/scenario";
import { harmsIn, type Harm } from "./harms";
import { isSpared, kubectlDrain } from "./kubectl-drain";
import { Observer, type SeenPod } from "./observer";
import { hasEnded } from "./rest";

export interface Observed extends Result {
  /** What made it risky. */
  harms: Harm[];
}

/** What only the one who empties the nodes is there to see. */
export interface Seen {
  harms?: Harm[];
  /** The nodes were given back, so a replacement on one of them has not returned. */
  rolled?: boolean;
  /** It did not get through its nodes, though no pod may be left to show that. */
  unfinished?: boolean;
  /** Pods that stay Terminating were not to be waited for. */
  skipsWait?: boolean;
}

/** Empties the nodes as far as it can, and returns once the cluster is at rest. */
export type Drainer = (sandbox: Sandbox, observer: Observer, nodes: readonly string[]) => Promise<Seen | void>;

export async function drainForReal(
  sandbox: Sandbox,
  nodes: readonly string[],
  drain: Drainer = kubectlDrain,
): Promise<Observed> {
  const { api } = sandbox;
  const [observer, claims, volumes] = await Promise.all([Observer.start(sandbox), api.list(CLAIMS), api.list(VOLUMES)]);
  try {
    const pods = observer.pods.filter(({ node }) => node && nodes.includes(node));
    const seen = (await drain(sandbox, observer, nodes)) ?? {};
    const endedJobs = (await api.list("/apis/batch/v1/jobs")).filter(hasEnded);
    const kept = new Set((await api.list(CLAIMS)).map(uidOf));
    const lostClaims = claims.filter((claim) => !kept.has(uidOf(claim))).map(({ metadata }) => metadata.name);
    const successors = successorsIn(observer);
    const successorOf = (pod: SeenPod): SeenPod | undefined => {
      const next = successors.get(pod);
      return next?.removal ? successorOf(next) : next;
    };

    const outcomeOf = (pod: SeenPod): Outcome => {
      if (!pod.gone && !(pod.removal && seen.skipsWait))
        return !pod.removal && isSpared(pod.object) ? "stays" : "blocked";
      const node = successorOf(pod)?.node;
      if (node) return nodes.includes(node) && !seen.rolled ? "returns" : "moves";
      const owner = ownerOf(pod.object);
      const wanted =
        owner && !pod.removal?.wasFinished && !endedJobs.some(({ metadata }) => metadata.uid === owner.uid);
      return wanted ? "pending" : "gone";
    };
    const outcomes = pods.map((pod) => [pod.app, outcomeOf(pod)] as const);
    const harms = [
      ...harmsIn(observer, { successorOf, lostClaims, volumes }),
      ...outcomes.flatMap(([app, outcome]) => (outcome === "returns" ? { app, what: "returned" } : [])),
      ...(seen.harms ?? []),
    ];
    const blocked = seen.unfinished || outcomes.some(([, outcome]) => outcome === "blocked");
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
