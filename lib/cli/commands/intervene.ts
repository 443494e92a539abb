import { Argument, type Command } from "commander";
import { SluiceError } from "@/lib/api/errors";
import { hasEnded, nodeActionSchema, wayOutSchema, type NodeAction, type WayOut } from "@/lib/api/runs";
import type { Client } from "../client/client";
import { addCommand, withClient, type CommandFlags } from "../command";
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
    .action((action: NodeAction, id: string, node: string, flags: CommandFlags) =>
      withClient(flags, async (client) => {
        await client.actOnNode(id, node, action);
        await acknowledge(client, id, `"${action}" for ${node}`, flags);
      }),
    );

  addCommand(program, "unstick", "take a stuck pod's way out", [toggle("-y, --yes", "do not ask")])
    .addArgument(new Argument("<way>", "one that the run offers for this pod").choices(wayOutSchema.options))
    .argument("<run>", RUN_ID)
    .argument("<pod>", "as NAMESPACE/NAME")
    .action((way: WayOut, id: string, name: string, flags: CommandFlags & { yes?: boolean }) =>
      withClient(flags, async (client) => {
        const pod = (await client.getRun(id)).pods.find((each) => fullName(each) === name && !each.goneAt);
        if (!pod)
          throw new SluiceError("not-found", `Run ${id} is not waiting for ${name}; name a pod as NAMESPACE/NAME.`);
        if (!flags.yes) await requireConsent(WAYS_OUT[way](name));
        await client.takeWayOut(id, pod.uid, way);
        await acknowledge(client, id, `"${way}" for ${name}`, flags);
      }),
    );
}

async function acknowledge(client: Client, id: string, choice: string, flags: CommandFlags): Promise<void> {
  const { attended, state } = await client.getRun(id);
  const idle = !hasEnded(state) && (!attended || state === "paused");
  print([
    `Run ${id} has recorded ${choice}.`,
    ...(idle ? [`It takes effect with: ${hintFor(flags)("resume", id)}`] : []),
  ]);
}
