/** A workload that serves less, where no rule before these knows a more particular cause. */
import { say } from "@/lib/api/message";
import { runsToCompletion } from "@/lib/cluster/completion";
import { ownerOf } from "@/lib/cluster/owners/list";
import { sharersOf } from "@/lib/cluster/volumes";
import { workloadName } from "@/lib/cluster/workloads";
import { losesMajority } from "../invariants/serving";
import type { Impact } from "../outcomes/impacts";
import { byWorkload, interrupted, type Move } from "../outcomes/moves";
import type { PodHistories } from "../outcomes/pod-histories";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { atCostTo, kubectl, podsNamed, roughDuration, sentence, withOption } from "./phrases";
import type { Rule, Wording } from "./rule";

/** Its own pods that the scenario takes. */
const takenOf = ({ about }: Impact): Move[] => interrupted(about.filter((one): one is Move => "fate" in one));

export const unmanagedPod: Rule = (breaches) =>
  byWorkload(breaches.of("unreplaced").filter((one) => breaches.isUnexplained(one))).map((about) => {
    const [{ pod, workload }] = about;
    return {
      code: "unmanaged-pod",
      title: say`${podsNamed(about)} will be gone for good.`,
      detail: pod.owner
        ? say`Its ${pod.owner.kind} ${pod.owner.name} no longer exists or is being deleted, so nothing recreates it.`
        : "It has no controller, so nothing recreates it.",
      remedy: "Let it finish, or save its manifest to start it again elsewhere.",
      command: kubectl(pod, "get", "pod", ...about.map((move) => move.pod.name), "-o", "yaml"),
      explains: [...about, ...breaches.shortfallOf(workload)],
      about,
    };
  });

const CAUSES = {
  "dead-node": ["Its replacement lands on a node that is unreachable.", "Cordon or repair the unreachable node first."],
  "template-unready": [
    "Its replacement comes from a template whose pods do not become Ready.",
    "Repair or roll back its template first.",
  ],
  "namespace-terminating": [
    "Its namespace is being deleted, so nothing replaces it.",
    "Wait for the deletion to finish.",
  ],
  "not-wanted": ["Its controller wants no pod in its place.", "Let its rollout or scale-down finish first."],
  held: ["A pod that is stopped is not replaced by a Ready one.", "Remove the blocker first."],
} as const;

function whyFewer(histories: PodHistories, { pod, fate }: Move): keyof typeof CAUSES | undefined {
  const ending = fate.outcome === "gone" ? fate.why?.reason : undefined;
  if (ending === "namespace-terminating" || ending === "not-wanted") return ending;
  const why = histories.of(histories.lastOf(pod))["never-ready"]?.why;
  return typeof why === "string" ? why : undefined;
}

export const fewerReplicas: Rule = (breaches, { histories }) =>
  breaches.of("short").flatMap((impact) => {
    const about = takenOf(impact);
    const isHeld = about.some(({ fate }) => fate.outcome === "blocked" || fate.outcome === "returns");
    const cause = about.map((move) => whyFewer(histories, move)).find(Boolean) ?? (isHeld && "held");
    if (!cause || impact.after >= impact.now || !breaches.isUnexplained(impact)) return [];
    const [detail, remedy] = CAUSES[cause];
    return {
      code: "fewer-replicas",
      cause: `${cause} ${impact.lowest === 0 ? "down" : "serving"}`,
      title: say`${workloadName(impact.workload)} does not come back in full.`,
      detail: atCostTo(impact, [detail]),
      remedy,
      explains: [impact],
      about,
    };
  });

/** No Ready replica for a while. One that stays down, a Job and a pod without a place have findings of their own. */
export const outage: Rule = (breaches, simulation) =>
  breaches.of("short").flatMap((impact) => {
    const about = takenOf(impact);
    const hasOwn = about.some(({ pod, fate }) => fate.outcome === "pending" || runsToCompletion(pod));
    if (!goesDown(impact) || impact.after === 0 || about.length === 0 || hasOwn) return [];
    return {
      code: "outage",
      title: say`${workloadName(impact.workload)} will be down for ${roughDuration(impact.outageMs)}.`,
      ...(simulation.how === "lost"
        ? lostAtOnce(impact)
        : impact.now === 1
          ? onlyReplica(impact)
          : allAtOnce(impact, simulation)),
      explains: [impact],
      about,
    };
  });

export const quorumLost: Rule = (breaches, { how, options }) =>
  breaches.of("short").flatMap((impact) => {
    const { workload, now, lowest, wanted, minimum } = impact;
    if (!minimum || !losesMajority(impact) || goesDown(impact)) return [];
    const whole =
      options.pace === "fast" && now > minimum.ready
        ? say`${withOption("pace", "careful")}.`
        : say`Add a member first, or accept the gap.`;
    return {
      code: "quorum-lost",
      cause: how === "lost" ? "lost" : undefined,
      title: say`${workloadName(workload)} will have too few Ready members to work.`,
      detail: say`It needs ${minimum.ready}, ${minimum.because}. It has ${now} of ${wanted} now, and drops to ${lowest}.`,
      remedy: how === "lost" ? SPREAD : now < wanted ? "Bring its other members back to Ready first." : whole,
      explains: [impact],
    };
  });

const SPREAD = "Spread its replicas over more nodes and zones.";

type Cause = Pick<Wording, "cause" | "detail" | "remedy" | "option">;

function lostAtOnce({ workload, now }: Impact): Cause {
  const lost = `${now === 1 ? "Its only Ready replica is" : `All ${now} of its Ready replicas are`} lost at once.`;
  const replaced = ownerOf(workload).keepsNames
    ? "A member is replaced only once its Node is deleted or marked out of service, which this preview supposes."
    : "Kubernetes replaces the pods of a failed node after about six minutes.";
  return { cause: "lost", detail: say`${lost} ${replaced}`, remedy: SPREAD };
}

function onlyReplica({ surge, whyNoSurge }: Impact): Cause {
  const detail = say`Its only Ready replica stops before the replacement is Ready.${whyNoSurge && ` Surge cannot save it: ${sentence(whyNoSurge)}`}`;
  return surge === "possible"
    ? {
        cause: "only-replica",
        detail,
        remedy: say`${withOption("surge")} to start the replacement first.`,
        option: "surge",
      }
    : { cause: "only-replica", detail, remedy: "Run a second replica if it can have one, or accept the gap." };
}

function allAtOnce({ now, about }: Impact, { state, options }: Simulation): Cause {
  const cause = "all-replicas";
  const detail = say`${now === 2 ? "Both" : `All ${now}`} of its Ready replicas stop before a replacement is Ready.`;
  if (about.some(({ pod }) => sharersOf(state, pod).length > 0)) {
    const remedy = "Give them a ReadWriteMany volume, or accept the gap.";
    return { cause, detail: say`${detail} They share a disk that attaches to one node at a time.`, remedy };
  }
  const remedy =
    options.pace === "fast"
      ? say`${withOption("pace", "careful")}, or give it a disruption budget, so that they leave in steps.`
      : "Make room, so that none of its replicas is preempted while another moves.";
  return { cause, detail, remedy };
}
