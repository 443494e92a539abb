/** No bystander is harmed, the control plane included. */
import type { Group } from "@/lib/api/group";
import { mountersOf } from "@/lib/cluster/application";
import {
  apiServerVersions,
  minorOf,
  runsApiServer,
  runsControlPlane,
  runsEtcd,
  unhealthyMembers,
} from "@/lib/cluster/control-plane";
import type { Node, Webhook } from "@/lib/cluster/objects";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { interrupted, subjectOf } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import type { Question } from "../scenario";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach } from "./breach";

export function noBystanderIsHarmed(simulation: Simulation): Breach[] {
  const { state, how, bystanders, serviceOutages, moves, config } = simulation;
  return [
    ...breaches("preempted", bystanders),
    ...breaches(
      "webhook-down",
      serviceOutages.flatMap((outage) => {
        const served = outage.backends[0] ? webhooksServedBy(state, outage.backends[0].pod) : [];
        const [first, ...others] = served.filter(
          ({ failsClosed, service }) => failsClosed && service === outage.service.key,
        );
        return first ? { ...outage, webhooks: [first, ...others] as Group<Webhook>, about: outage.backends } : [];
      }),
    ),
    ...breaches(
      "volume-hangs",
      serviceOutages.flatMap((outage) =>
        mountersOf(state, outage.service).map((pod) => ({ ...subjectOf(state, pod), outage })),
      ),
    ),
    ...controlPlaneLoss(simulation),
    ...breaches(
      "control-plane-unhealthy",
      unhealthyPeers(simulation).map((peer) => ({ ...peer, about: [] })),
    ),
    ...breaches(
      "run-stops",
      interrupted(how === "lost" ? [] : moves).filter(
        ({ pod, fate }) => pod.key === config.ownPod && !("node" in fate),
      ),
    ),
  ];
}

/** A drain leaves static pods running, but a maintenance or a failure takes the whole node away. */
const membersAway = ({ state, nodes, how }: Question): Node[] =>
  (how === "drained" ? [] : nodes)
    .flatMap((name) => state.get("Node", name) ?? [])
    .filter((node) => runsControlPlane(state, node));

function controlPlaneLoss(question: Question): Breach[] {
  const { state, how } = question;
  const away = membersAway(question);
  if (away.length === 0) return [];
  const leaves = (runs: typeof runsEtcd, isEnough: (left: number, all: number) => boolean): boolean => {
    const all = state.all("Node").filter((node) => runs(state, node));
    // A roll waits until the other members are healthy.
    const left = all.filter((node) => !away.includes(node) && (how === "rolled" || node.ready === "True"));
    return !away.some((node) => all.includes(node)) || isEnough(left.length, all.length);
  };
  const isMajority = (left: number, all: number): boolean => 2 * left > all;
  // Where no node is seen to run etcd, it may still be part of the API server's process, as in k3s.
  const mayRunEtcd =
    how === "lost" && !state.all("Node").some((node) => runsEtcd(state, node)) ? runsApiServer : runsEtcd;
  const cause =
    (how === "rolled" && away.length > 1 && "Control-plane and etcd nodes are never away together.") ||
    (!leaves(runsApiServer, (left) => left > 0) && "No other node runs an API server.") ||
    (!leaves(mayRunEtcd, isMajority) && "etcd is left with no quorum.");
  return breaches(
    "control-plane-down",
    cause ? [{ members: away.map(({ name }) => name).sort(), cause, about: [] }] : [],
  );
}

/** The other members that a roll would wait for, before it takes one of the control plane. */
export const unhealthyPeers = (question: Question): { node: string; problem: string }[] =>
  question.how === "rolled" && membersAway(question).length > 0 ? unhealthyMembers(question.state, question.nodes) : [];

/** Kubernetes' version skew policy. A server that is rolled before every worker may be upgraded by that maintenance. */
export function versionsFit({ state, batches, how, options: { expectKubeletVersion: kubelet } }: Prediction): Breach[] {
  const minor = how === "rolled" ? minorOf(kubelet) : undefined;
  if (!kubelet || minor === undefined) return [];
  const order = batches.flatMap(({ nodes }) => nodes).flatMap((name) => state.get("Node", name) ?? []);
  const firstWorker = order.findIndex((node) => !runsControlPlane(state, node));
  const upgraded = order.slice(0, firstWorker < 0 ? undefined : firstWorker).map(({ name }) => name);
  return breaches(
    "version-skew",
    apiServerVersions(state, upgraded).flatMap((server) => {
      const ahead = minor - (minorOf(server) ?? minor);
      const problem = ahead > 0 ? "newer than" : ahead < -3 && "more than three minor versions older than";
      return problem ? { kubelet, server, problem, about: [] } : [];
    }),
  );
}
