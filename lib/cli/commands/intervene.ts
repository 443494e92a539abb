import { Argument, type Command } from "commander";
import { SluiceError } from "@/lib/api/errors";
import { hasEnded, nodeActionSchema, wayOutSchema, type NodeAction, type WayOut } from "@/lib/api/runs";
import type { Scope } from "@/lib/operations/caller";
import { getRun } from "@/lib/operations/history";
import { actOnNode, takeWayOut } from "@/lib/operations/steer";
import { addCommand, withSluice } from "../command";
import type { ClusterFlags } from "../flags/cluster";
import { nodeName } from "../flags/nodes";
import { toggle } from "../flags/values";
import { hintFor } from "../run/hints";
import { print } from "../terminal/output";
import { requireConsent } from "../terminal/prompt";
import { WAYS_OUT } from "../views/ways-on";
import { fullName } from "../views/format";

const RUN_ID = "as `sluice list` shows it";

export function addInterventions(program: Command): void {
  addCommand(program, "maintenance", "end, retry or skip a node's maintenance in a roll", [])
    .addArgument(
      new Argument("<action>", "done uncordons the node; skip leaves it cordoned").choices(nodeActionSchema.options),
    )
    .argument("<run>", RUN_ID)
    .argument("<node>", "a node of that run", nodeName)
    .action((action: NodeAction, id: string, node: string, flags: ClusterFlags) =>
      withSluice(flags, async (scope) => {
        await actOnNode(scope, id, node, action);
        await acknowledge(scope, id, `"${action}" for ${node}`, flags);
      }),
    );

  addCommand(program, "unstick", "take a stuck pod's way out", [toggle("-y, --yes", "do not ask")])
    .addArgument(new Argument("<way>", "one that the run offers for this pod").choices(wayOutSchema.options))
    .argument("<run>", RUN_ID)
    .argument("<pod>", "as NAMESPACE/NAME")
    .action((way: WayOut, id: string, name: string, flags: ClusterFlags & { yes?: boolean }) =>
      withSluice(flags, async (scope) => {
        const pod = (await getRun(scope, id)).pods.find((each) => fullName(each) === name && !each.goneAt);
        if (!pod)
          throw new SluiceError("not-found", `Run ${id} is not waiting for ${name}; name a pod as NAMESPACE/NAME.`);
        if (!flags.yes) await requireConsent(WAYS_OUT[way](name));
        await takeWayOut(scope, id, pod.uid, way);
        await acknowledge(scope, id, `"${way}" for ${name}`, flags);
      }),
    );
}

async function acknowledge(scope: Scope, id: string, choice: string, flags: ClusterFlags): Promise<void> {
  const { attended, state } = await getRun(scope, id);
  const idle = !hasEnded(state) && (!attended || state === "paused");
  print([
    `Run ${id} has recorded ${choice}.`,
    ...(idle ? [`It takes effect with: ${hintFor(flags)("resume", id)}`] : []),
  ]);
}
