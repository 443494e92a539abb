/** Which nodes a roll still takes: it can last several nights, and the cluster moves on meanwhile. */
import { roughly } from "@/lib/api/message";
import { runsControlPlane } from "@/lib/cluster/control-plane";
import { noteOf } from "@/lib/cluster/cordon-note";
import { nodesMatching, whyNotChosen } from "@/lib/cluster/node-filter";
import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import { attemptAt, currentBatch, nodesIn, type NodeProgress } from "../run";
import { isBatchAway, opensAt, stopsAt } from "../schedule";
import { isOurs, isPatchUnseen, liveNode, mayYetLand } from "./claims";

/** A cordon that may be on its way has begun the node. */
function isUntouched(input: PolicyInput, node: NodeProgress): boolean {
  const [attempt, live] = [attemptAt(input.run, "patch-node", node.name), liveNode(input, node)];
  if (attempt && (!attempt.answer || mayYetLand(input, node))) return false;
  return !node.pods && !(live && (isOurs(input, live) || isPatchUnseen(input, live)));
}

export function chooseNodes(input: PolicyInput): RunEvent[] {
  const { run, now } = input;
  if (!run.plan.options.roll || (!run.plan.filter && stopsAt(run) === Infinity)) return [];
  if (isBatchAway(run) || !currentBatch(run).every((node) => node.phase !== "waiting" || isUntouched(input, node)))
    return [];
  if (input.reached(stopsAt(run))) return postpone(input);
  if (opensAt(run.plan.schedule, now) > now) return [];
  return run.waitsSince !== undefined && run.plan.filter ? addMatching(input) : leaveOutUnmatched(input);
}

const postpone = ({ run }: PolicyInput): RunEvent[] =>
  [...run.nodes.values()].flatMap(({ name, phase }) =>
    phase === "waiting"
      ? {
          type: "node-left-out",
          node: name,
          isStillDue: true,
          cause: `no node begins after ${roughly(run.plan.options.stopAfterSeconds ?? 0)}`,
        }
      : [],
  );

function leaveOutUnmatched(input: PolicyInput): RunEvent[] {
  const whyNot = whyNotChosen(input.run.plan.filter ?? {});
  return nodesIn(input.run, "waiting").flatMap((node) => {
    const live = liveNode(input, node);
    // What a silent node last reported is no evidence that it needs nothing.
    const cause = live?.ready === "True" && whyNot(live);
    return cause ? { type: "node-left-out", node: node.name, isStillDue: false, cause } : [];
  });
}

function addMatching({ state, run }: PolicyInput): RunEvent[] {
  const successors = new Set([...run.nodes.values()].map(({ successor }) => successor?.uid));
  const nodes = nodesMatching(state, run.plan.filter ?? {})
    .filter((node) => !run.nodes.has(node.name) && !successors.has(node.uid) && !noteOf(node)?.run)
    .map((node) => ({ name: node.name, uid: node.uid, goesFirst: runsControlPlane(state, node) }));
  return [{ type: "nodes-added", nodes }];
}
