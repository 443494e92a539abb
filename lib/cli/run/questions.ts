import { listed } from "@/lib/api/common";
import { stillThere } from "@/lib/api/record";
import type { RunNode, RunPatch, RunView } from "@/lib/api/runs";
import { tell, warn } from "../terminal/output";
import { ask, dropTypedAhead, isInteractive, refused } from "../terminal/prompt";
import type { Following } from "./following";
import { idsOf } from "./start";

/** Asks until one of the answers is given. The question is withdrawn once it no longer `applies` to the run. */
async function choose(
  { client, id, stop }: Following,
  question: string,
  answers: string[],
  applies: (run: RunPatch) => boolean,
): Promise<string | undefined> {
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const patches = await client.watchRun(id, signal);
  const withdraw = async (): Promise<void> => {
    for await (const patch of patches) if (!applies(patch)) break;
  };
  const withdrawn = withdraw().finally(() => over.abort());
  // An Enter pressed long ago must not end a node's maintenance.
  await dropTypedAhead();
  let answer: string | undefined;
  do answer = await ask(question, signal);
  while (answer !== undefined && !answers.includes(answer));
  over.abort();
  await withdrawn;
  return answer;
}

export async function askAboutMaintenance(
  following: Following,
  { name: node, remaining = [] }: RunNode,
): Promise<void> {
  const standing = remaining.length > 0 ? `is not empty: ${stillThere(remaining)}` : "is ready for maintenance";
  const answer = await choose(
    following,
    `${node} ${standing}. Press Enter when it is done, to uncordon it:`,
    [""],
    ({ state, nodes }) =>
      state === "running" && nodes.some(({ name, phase }) => name === node && phase === "maintenance"),
  );
  if (answer !== undefined) await following.client.actOnNode(following.id, node, "done");
}

/** Offers the ways on from a pause. False when the person leaves the run paused. */
export async function askAboutPause(following: Following, run: RunView): Promise<boolean> {
  const { client, id } = following;
  const failed = run.nodes.filter(({ phase, actions }) => phase === "failed" && actions.includes("skip"));
  const names = listed(failed.map(({ name }) => name));
  const goOn = failed.length ? `retry ${names}` : run.unaccepted.length ? "accept this and resume" : "resume";
  const ways = {
    r: goOn,
    ...(failed.length > 0 && { s: `skip ${names}, leaving it cordoned` }),
    c: "cancel the run",
    q: "quit, leaving it paused",
  };
  tell(Object.entries(ways).map(([key, way]) => `  ${key}  ${way}`));
  let stillPaused = true;
  const keys = Object.keys(ways);
  const answer = await choose(
    following,
    `Which? [${keys.join("/")}]`,
    keys,
    ({ state }) => (stillPaused = state === "paused"),
  );
  if (!stillPaused) return true;
  if (answer === undefined || answer === "q") return false;
  if (answer === "c") await client.cancelRun(id, { keepCordoned: await keepsCordoned(run, {}, following.stop) });
  else if (answer === "s") for (const { name } of failed) await client.actOnNode(id, name, "skip");
  else await client.resumeRun(id, idsOf(run.unaccepted));
  return true;
}

/** Nodes that are known to be unfit stay cordoned. Those that may be broken are named before they are uncordoned. */
export async function keepsCordoned(
  run: RunView,
  { keepCordoned, uncordonAll, yes }: { keepCordoned?: boolean; uncordonAll?: boolean; yes?: boolean },
  stop?: AbortSignal,
): Promise<boolean | undefined> {
  if (keepCordoned || uncordonAll) return !uncordonAll;
  const doubtful = run.nodes.filter(({ unverified, unfit }) => unverified && !unfit).map(({ name }) => name);
  if (doubtful.length === 0) return undefined;
  warn(
    `Cancelling uncordons what is in maintenance, or not proven healthy since: ${listed(doubtful, Infinity)}. --keep-cordoned prevents that.`,
  );
  if (yes || !isInteractive()) return undefined;
  const answer = await ask("Keep it cordoned? [Y/n]", stop);
  if (answer === undefined) throw refused("Not confirmed");
  return (answer !== "n" && answer !== "no") || undefined;
}
