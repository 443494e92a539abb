import { listed } from "@/lib/api/common";
import { runsApiServer, runsControlPlane, runsEtcd, unhealthyMembers } from "@/lib/cluster/control-plane";
import { servicesNeeding } from "@/lib/cluster/daemon-services";
import type { Node } from "@/lib/cluster/objects";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { workloadOf } from "@/lib/cluster/workloads";
import type { Question } from "../question";
import type { RuleFinding } from "./rule-finding";

const membersIn = ({ state, nodes, options }: Question): Node[] =>
  options.roll
    ? nodes.flatMap((name) => state.get("Node", name) ?? []).filter((node) => runsControlPlane(state, node))
    : [];

function lossWithout({ state }: Question, [member, ...others]: readonly Node[]): string | undefined {
  if (!member) return undefined;
  if (others.length > 0) return "Control-plane and etcd nodes are never away together.";
  const count = (runs: typeof runsEtcd): number =>
    runs(state, member) ? state.all("Node").filter((node) => runs(state, node)).length : Infinity;
  if (count(runsApiServer) === 1) return "It is the only control-plane node.";
  return count(runsEtcd) <= 2 ? "Without it, etcd has no quorum." : undefined;
}

/** A drain leaves static pods running, but a roll's maintenance takes the whole node away. */
export function controlPlaneDown(question: Question): RuleFinding[] {
  const members = membersIn(question);
  const loss = lossWithout(question, members);
  const names = members.map(({ name }) => name).sort();
  if (!loss) return [];
  return [
    {
      code: "control-plane-down",
      severity: "risk",
      cause: names.join(),
      title: `The API server is down while ${listed(names)} is in maintenance.`,
      detail: `${loss} Pods keep running, but none is scheduled or replaced. The roll waits for the API server, and goes on.`,
      remedy: "Accept the gap, or grow the control plane to three nodes first.",
      about: [],
    },
  ];
}

export function controlPlaneUnhealthy(question: Question): RuleFinding[] {
  if (membersIn(question).length === 0) return [];
  return unhealthyMembers(question.state, question.nodes).map(({ node, problem }) => ({
    code: "control-plane-unhealthy",
    severity: "risk",
    cause: node,
    title: `No other control-plane node is taken until ${node} is healthy.`,
    detail: `${problem}, and a second member away could cost etcd its quorum. The roll waits for it, then pauses.`,
    remedy: `Repair ${node} first, or roll it first.`,
    about: [],
  }));
}

export const daemonOutage = ({ state, nodes, options }: Question): RuleFinding[] =>
  (options.roll ? servicesNeeding(state, nodes) : []).map(({ service, backends }) => {
    const webhook = backends
      .flatMap((pod) => webhooksServedBy(state, pod))
      .find((one) => one.failsClosed && one.service === service.key);
    return {
      code: "daemon-outage",
      severity: "risk",
      cause: service.key,
      subject: service.name,
      title: `Service ${service.key} has no backend while ${listed(backends.flatMap(({ node }) => node ?? []).sort())} is in maintenance.`,
      detail: `Its only Ready backends are daemon or static pods there, which stop with the node.${webhook ? ` Webhook ${webhook.name} fails closed meanwhile.` : ""}`,
      remedy: "Run a backend on another node too, or accept the gap.",
      about: backends.map((pod) => ({ pod, workload: workloadOf(state, pod) })),
    };
  });
