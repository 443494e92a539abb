import { ANNOTATIONS } from "@/lib/cluster/annotations";
import type { Meta } from "@/lib/cluster/objects";
import { interrupted } from "../moves";
import type { Trial } from "../trial";
import { byWorkload, type Draft } from "./draft";
import { podsNamed } from "./words";

export function pleaOf({ annotations }: Meta): string | undefined {
  const key =
    [ANNOTATIONS.doNotDisrupt, ANNOTATIONS.doNotEvict].find((name) => (annotations[name] ?? "false") !== "false") ??
    (annotations[ANNOTATIONS.safeToEvict] === "false" ? ANNOTATIONS.safeToEvict : undefined) ??
    (annotations[ANNOTATIONS.scaleDownDisabled] === "true" ? ANNOTATIONS.scaleDownDisabled : undefined);
  return key && `${key}=${annotations[key]}`;
}

const draft = (name: string, object: Meta): Omit<Draft, "about"> => ({
  code: "do-not-disrupt",
  severity: "risk",
  title: `Someone asked not to disrupt ${name}.`,
  detail: `The annotation ${pleaOf(object)} holds an autoscaler back, but not a drain.`,
  remedy: "Ask its owner whether now is a good time.",
});

export function doNotDisrupt({ state, nodes, moves }: Trial): Draft[] {
  const pods = byWorkload(interrupted(moves).filter(({ pod }) => pleaOf(pod)));
  const marked = nodes.flatMap((name) => state.get("Node", name) ?? []).filter(pleaOf);
  return [
    ...pods.map((about) => ({ ...draft(podsNamed(about), about[0].pod), about })),
    ...marked.map((node) => ({ ...draft(`node ${node.name}`, node), cause: node.name, subject: node.name, about: [] })),
  ];
}
