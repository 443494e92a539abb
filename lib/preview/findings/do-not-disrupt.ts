import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { ownAnnotations } from "@/lib/cluster/cordon-note";
import type { Node, Pod } from "@/lib/cluster/objects";
import { interrupted } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

export function protectionOf(object: Node | Pod): string | undefined {
  const annotations = object.kind === "Node" ? ownAnnotations(object) : object.annotations;
  const key =
    [ANNOTATIONS.doNotDisrupt, ANNOTATIONS.doNotEvict].find((name) => (annotations[name] ?? "false") !== "false") ??
    (annotations[ANNOTATIONS.safeToEvict] === "false" ? ANNOTATIONS.safeToEvict : undefined) ??
    (annotations[ANNOTATIONS.scaleDownDisabled] === "true" ? ANNOTATIONS.scaleDownDisabled : undefined);
  return key && `${key}=${annotations[key]}`;
}

const finding = (name: string, object: Node | Pod): Omit<RuleFinding, "about"> => ({
  code: "do-not-disrupt",
  severity: "risk",
  title: `Someone asked not to disrupt ${name}.`,
  detail: `The annotation ${protectionOf(object)} holds an autoscaler back, but not a drain.`,
  remedy: "Ask its owner whether now is a good time.",
});

export function doNotDisrupt({ state, nodes, moves }: Simulation): RuleFinding[] {
  const pods = byWorkload(interrupted(moves).filter(({ pod }) => protectionOf(pod)));
  const marked = nodes.flatMap((name) => state.get("Node", name) ?? []).filter(protectionOf);
  return [
    ...pods.map((about) => ({ ...finding(podsNamed(about), about[0].pod), about })),
    ...marked.map((node) => ({
      ...finding(`node ${node.name}`, node),
      cause: node.name,
      subject: node.name,
      about: [],
    })),
  ];
}
