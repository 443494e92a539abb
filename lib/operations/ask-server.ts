import type { PreviewRequest } from "@/lib/api/preview";
import { memo } from "@/lib/cluster/memo";
import type { ClusterState } from "@/lib/cluster/state";
import { selectPods } from "@/lib/drain/pods/selection";
import type { Connection } from "@/lib/kube/connection";
import { dryRun } from "@/lib/kube/dry-run";
import type { Reply } from "@/lib/kube/http/reply";
import { serverAnswers } from "@/lib/kube/server-answers";
import type { PreviewConfig } from "@/lib/preview/scenario";
import type { Settings } from "./sluice";
import { surgeDenials } from "./surge-rights";

type Answers = Pick<PreviewConfig, "refusals" | "surgeDenials"> & Pick<ClusterState, "answers">;

/** For so long a dry run serves the fixes that are asked for after its preview. */
const KEPT_MS = 30_000;

const recentOf = memo<Connection, Map<string, Answers>>(() => new Map());

/** Dry-runs all that the drain needs. With `reusesCheck`, the answers that the same request has just had will do. */
export async function askServer(
  connection: Connection,
  state: ClusterState,
  { nodes, options }: Pick<PreviewRequest, "nodes" | "options">,
  { settings, reusesCheck, signal }: { settings: Settings; reusesCheck?: boolean; signal?: AbortSignal },
): Promise<Answers> {
  const [recent, key] = [recentOf(connection), JSON.stringify([nodes, options])];
  const known = reusesCheck && recent.get(key);
  if (known) return known;

  const { disableEviction } = options;
  const pods = nodes
    .flatMap((node) => selectPods(state, node, options, Date.now()))
    .flatMap(({ pod, stays }) => (stays ? [] : [pod]));
  const warnings = new Set<string>();
  const onReply = (reply: Reply): void => reply.warnings?.forEach((warning) => warnings.add(warning));
  const [refusals, answers, denials] = await Promise.all([
    dryRun(connection, { nodes, pods, disableEviction, onReply }, signal),
    serverAnswers(connection, state, { pods, kubeletsDelete: !disableEviction, onReply, signal }),
    surgeDenials(connection, state, { nodes }, settings),
  ]);
  const all = { refusals, surgeDenials: denials, answers: { ...answers, warnings: [...warnings].sort() } };
  recent.set(key, all);
  setTimeout(() => recent.get(key) === all && recent.delete(key), KEPT_MS).unref();
  return all;
}
