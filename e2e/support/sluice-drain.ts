import type { OptionsInput } from "@/lib/api/options";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { getRun } from "@/lib/operations/history";
import { actOnNode, resumeRun } from "@/lib/operations/steer";
import { NODES, PODS } from "@/sandbox/paths";
import { appOf, isFinished, isTerminating } from "@/sandbox/pods";
import { until } from "@/sandbox/until";
import type { Harm } from "./harms";
import { isSpared } from "./kubectl-drain";
import { Operator } from "./operator";
import type { Drainer } from "./oracle";
import { restDetector } from "./rest";

const PATIENCE_MS = 240_000;
/** Both are longer than the run gives a controller to act. The shorter is for a run that calls itself stuck. */
const QUIET_MS = { stuck: 5000, waiting: 15_000 };
const GRACE_SECONDS = 30;
const MOST_RESUMES = 6;

/**
 * A run by Sluice, whose operator accepts every finding, resumes when it pauses, and ends each maintenance at once. A
 * blocked run would wait for ever, so it is ended once neither it nor the cluster has done anything for a while.
 */
export const sluiceDrain =
  (options: OptionsInput): Drainer =>
  async (sandbox, observer, nodes) => {
    const { api, kubeconfig } = sandbox;
    const isAtRest = await restDetector(sandbox, observer);
    const operator = await Operator.open({ kubeconfig });
    const { scope } = operator;
    const skipsWait = options.skipWaitForDeleteTimeoutSeconds;
    const harms: Harm[] = [];
    const maintained = new Set<string>();
    let resumes = 0;

    async function maintain(id: string, node: string): Promise<void> {
      maintained.add(node);
      const pods = await api.list(`${PODS}?fieldSelector=spec.nodeName=${node}`);
      const running = pods.filter((pod) => !isSpared(pod) && !isFinished(pod) && !isTerminating(pod));
      harms.push(...running.map((pod) => ({ app: appOf(pod), what: `was on ${node} during its maintenance` })));
      await actOnNode(scope, id, node, "done");
    }

    async function attend(run: RunView): Promise<void> {
      const accepted = run.unaccepted.map(({ id }) => id);
      if (run.state === "paused" && resumes++ < MOST_RESUMES) await resumeRun(scope, run.id, accepted);
      for (const { name, phase } of run.nodes)
        if (phase === "maintenance" && !maintained.has(name)) await maintain(run.id, name);
    }

    try {
      const id = await operator.start([...nodes], options);
      const progress = { mark: "", at: 0 };
      await until(
        `Sluice to drain ${nodes.join(", ")}`,
        async () => {
          const run = await getRun(scope, id);
          if (hasEnded(run.state)) return true;
          await attend(run);
          const mark = JSON.stringify([observer.changes, run.state, run.nodes.map(({ phase }) => phase)]);
          if (mark !== progress.mark) Object.assign(progress, { mark, at: performance.now() });
          const isStuck = run.progress.stuck > 0;
          const quietMs = skipsWait ? (skipsWait + GRACE_SECONDS + 10) * 1000 : QUIET_MS[isStuck ? "stuck" : "waiting"];
          return performance.now() - progress.at > quietMs && isAtRest();
        },
        PATIENCE_MS,
      );
    } finally {
      await operator.close();
    }
    await until("the cluster to come to rest", isAtRest, PATIENCE_MS);
    const cordoned = (await api.list(NODES)).filter(({ spec }) => spec?.unschedulable);
    const isBack = (node: string): boolean =>
      maintained.has(node) && !cordoned.some(({ metadata }) => metadata.name === node);
    return {
      harms,
      rolled: options.roll,
      unfinished: options.roll && !nodes.every(isBack),
      skipsWait: Boolean(skipsWait),
    };
  };
