import { Argument, type Command } from "commander";
import { SluiceError } from "@/lib/api/errors";
import { nodeActionRequestSchema } from "@/lib/api/gates";
import { parse } from "@/lib/api/parse";
import { hasEnded, nodeActionSchema, wayOutSchema, type NodeAction, type WayOut } from "@/lib/api/runs";
import type { Client } from "../client/client";
import { addCommand, withClient, type CommandFlags } from "../command";
import { nodeName } from "../flags/nodes";
import { filled, list, toggle, valued } from "../flags/values";
import { hintFor } from "../run/hints";
import { print } from "../terminal/output";
import { requireConsent } from "../terminal/prompt";
import { fullName } from "../views/format";
import { WAYS_OUT } from "../views/ways-on";

const RUN_ID = "as `sluice list` shows it";

export function addInterventions(program: Command): void {
  addCommand(program, "maintenance", "end, fail, retry or skip a node's maintenance, or waive its gates", [
    valued("--message <text>", "with fail: what went wrong", filled),
    valued("--only <gates>", "with waive: these gates, and not all that hold the node up", list),
  ])
    .addArgument(
      new Argument(
        "<action>",
        "after done the node is checked and uncordoned; fail and skip leave it cordoned",
      ).choices(nodeActionSchema.options),
    )
    .argument("<run>", RUN_ID)
    .argument("<node>", "a node of that run", nodeName)
    .action(
      (action: NodeAction, id: string, node: string, flags: CommandFlags & { message?: string; only?: string[] }) =>
        withClient(flags, async (client) => {
          const { message, only: gates } = flags;
          if ((message && action !== "fail") || (gates && action !== "waive"))
            throw new SluiceError("invalid", "--message goes only with fail, and --only with waive.");
          await client.actOnNode(id, node, action, parse(nodeActionRequestSchema, { message, gates }, "The command"));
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
