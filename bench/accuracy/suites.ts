/** Each suite makes a cluster from a seed, previews something, does it for real, and returns both accounts. */
import { DRAIN_FLAGS } from "@/e2e/support/kubectl-drain";
import { predict, type Prediction } from "@/e2e/support/live-preview";
import { drainForReal, type Observed } from "@/e2e/support/oracle";
import { sluiceDrain } from "@/e2e/support/sluice-drain";
import { optionsSchema, type OptionsInput } from "@/lib/api/options";
import { amended, moreNodes, type AddedNodes, type Assume } from "@/lib/api/what-if";
import { merged, type Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { budget, deployment } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";
import { POOL, poolCluster, type PoolCluster } from "@/test/random-clusters/pool-cluster";
import { LIVE_RULES, randomCluster, type RandomCluster } from "@/test/random-clusters/random-cluster";
import { SURGE_RULES } from "@/test/random-clusters/rules/surge";
import { addNodes, loseNodes, runCommand, settle } from "./for-real";
import { hazard, productionCluster, WORKERS } from "./production/cluster";
import { startInjector } from "./production/mesh";
import type { Comparison } from "./score";

export type Suite = (sandbox: Sandbox, seed: number) => AsyncGenerator<Comparison>;

const ALLOWED = { force: true, deleteEmptyDirData: true };

const about = ({ drain, rules }: RandomCluster, ...more: string[]): string =>
  [drain.join("+"), ...rules, ...more].join("; ");

const preview = (
  { kubeconfig }: Sandbox,
  nodes: string[],
  options: OptionsInput,
  assume?: Assume,
): Promise<Prediction> =>
  predict({ kubeconfig }, { nodes, options: optionsSchema.parse({ ...ALLOWED, ...options }), assume }, true);

const run = (sandbox: Sandbox, nodes: string[], options: OptionsInput = {}): Promise<Observed> =>
  drainForReal(sandbox, nodes, sluiceDrain({ ...ALLOWED, ...options }));

async function previewAndRun(sandbox: Sandbox, nodes: string[], options: OptionsInput = {}) {
  const request = { nodes, options: optionsSchema.parse({ ...ALLOWED, ...options }) };
  return {
    ...(await predict({ kubeconfig: sandbox.kubeconfig }, request)),
    observed: await run(sandbox, nodes, options),
  };
}

async function passesDryRun(sandbox: Sandbox, nodes: readonly string[]): Promise<boolean> {
  const kubectl = sandbox.kubectl("drain", ...nodes, ...DRAIN_FLAGS, "--dry-run=server", "--timeout=15s");
  // It would go on retrying a refusal, though a dry run changes nothing.
  kubectl.stderr.on("data", (text: Buffer) => text.includes("error when evicting") && kubectl.kill());
  return (await kubectl).exitCode === 0;
}

const fast: Suite = async function* (sandbox, seed) {
  const cluster = randomCluster(seed, { also: [LIVE_RULES] });
  await sandbox.load(cluster.manifests);
  const prediction = await predict({ kubeconfig: sandbox.kubeconfig }, cluster.drain);
  const dryRunPassed = await passesDryRun(sandbox, cluster.drain);
  const observed = await drainForReal(sandbox, cluster.drain);
  yield { about: about(cluster), ...prediction, observed, scoresPods: true, dryRunPassed };
};

const careful: Suite = async function* (sandbox, seed) {
  const cluster = randomCluster(seed, { also: [LIVE_RULES] });
  await sandbox.load(cluster.manifests);
  yield { about: about(cluster), ...(await previewAndRun(sandbox, cluster.drain)), scoresPods: true };
};

const surge: Suite = async function* (sandbox, seed) {
  const cluster = randomCluster(seed, { also: [SURGE_RULES] });
  await sandbox.load(cluster.manifests);
  yield { about: about(cluster), ...(await previewAndRun(sandbox, cluster.drain, { surge: true })), scoresPods: true };
};

/** The nodes that the cluster's rules are about, and one more. */
const roll: Suite = async function* (sandbox, seed) {
  const cluster = randomCluster(seed, { also: [LIVE_RULES] });
  const others = cluster.manifests.filter(
    ({ kind, metadata, spec }) => kind === "Node" && !spec?.unschedulable && !cluster.drain.includes(metadata.name),
  );
  const drain = [...cluster.drain, new Dice(seed).pick(others).metadata.name];
  await sandbox.load(cluster.manifests);
  yield { about: about({ ...cluster, drain }), ...(await previewAndRun(sandbox, drain, { roll: true })) };
};

const autoscaled: Suite = async function* (sandbox, seed) {
  const [cluster, dice] = [poolCluster(seed), new Dice(-seed)];
  const size = cluster.manifests.filter(({ metadata }) => metadata.labels?.pool === POOL).length;
  const [max, options] = [size + dice.pick([0, 1, 1, 2, 4]), { surge: dice.chance(50) }];
  await sandbox.load(cluster.manifests);
  await sandbox.autoscale({ pool: POOL, max });
  const settings = `${size} of ${max} nodes, ${JSON.stringify(options)}`;
  yield {
    about: about(cluster, settings),
    ...(await previewAndRun(sandbox, cluster.drain, options)),
    scoresPods: true,
  };
};

function supposition({ manifests, deployments }: PoolCluster, dice: Dice): Assume & { apply?: Manifest[] } {
  const nodes = manifests.filter(({ kind }) => kind === "Node");
  const fresh = deployment("new", Array<string>(nodes.length).fill(""), { cpu: "100m" });
  const changed = deployments.length > 0 ? dice.pick(deployments) : fresh;
  const { name } = changed.metadata;
  const resized = deployment(name, [], { cpu: dice.pick(["200m", "2"]) }).spec?.template?.spec.containers;
  const rule = { maxUnavailable: dice.between(0, 1) };
  return dice.pick<ReturnType<typeof supposition>>([
    { addNodes: [{ like: dice.pick(nodes).metadata.name, count: dice.between(1, 2) }] },
    { addNodes: [{ like: dice.pick(nodes).metadata.name, count: dice.between(1, 2) }] },
    { apply: [fresh, budget("new", rule)] },
    { apply: [budget(name, rule)] },
    { apply: [merged(changed, { spec: { replicas: dice.between(1, 4) } })] },
    { apply: [merged(changed, { spec: { template: { spec: { containers: resized } } } })] },
    { lose: true },
  ]);
}

const whatIf: Suite = async function* (sandbox, seed) {
  const cluster = poolCluster(seed);
  const assume = supposition(cluster, new Dice(-seed));
  await sandbox.load(cluster.manifests);
  const prediction = await preview(sandbox, cluster.drain, {}, assume);
  await addNodes(sandbox, assume.addNodes);
  for (const manifest of assume.apply ?? []) await sandbox.api.apply(manifest);
  await settle(sandbox);
  const observed = await (assume.lose ? drainForReal(sandbox, cluster.drain, loseNodes) : run(sandbox, cluster.drain));
  const { summary = "", changes = [] } = prediction.preview.whatIf ?? {};
  yield { about: about(cluster, summary, ...changes), ...prediction, observed };
};

/** Drains with the nodes that the preview asks for, and again with one fewer. Some node would take each of these pods. */
const needs: Suite = async function* (sandbox, seed) {
  const cluster = poolCluster(seed);
  await sandbox.load(cluster.manifests);
  const needed = (await preview(sandbox, cluster.drain, {})).preview.needs ?? [];
  const prediction = await preview(sandbox, cluster.drain, {}, { addNodes: needed });
  const drainWith = async (added: AddedNodes[]): Promise<Observed> => {
    await addNodes(sandbox, added);
    return run(sandbox, cluster.drain);
  };
  const strands = ({ pods }: Observed): boolean => Object.values(pods).some(({ pending }) => pending);
  const observed = await drainWith(needed);
  let verdict: Comparison["needs"] = strands(observed) ? "too low" : needed.length > 0 ? "right" : "none";
  for (const spared of verdict === "right" ? needed : []) {
    await sandbox.reset();
    await sandbox.load(cluster.manifests);
    const fewer = needed.map((need) => (need === spared ? { ...need, count: need.count - 1 } : need));
    if (!strands(await drainWith(fewer))) verdict = "too high";
  }
  yield { about: about(cluster, `needs ${moreNodes(needed)}`), ...prediction, observed, needs: verdict };
};

/** Takes the shortest way to safe for real, with its own commands, and compares with the verdict that it promised. */
const fixes: Suite = async function* (sandbox, seed) {
  const cluster = seed % 3 === 0 ? poolCluster(seed) : randomCluster(seed, { also: [SURGE_RULES], unsafe: true });
  await sandbox.load(cluster.manifests);
  const { wayToSafe: way } = (await preview(sandbox, cluster.drain, {})).preview;
  if (!way) return;
  const { options = {}, assume } = amended<{ options?: OptionsInput; assume?: Assume }>({}, way);
  const prediction = await preview(sandbox, cluster.drain, options, assume);
  await addNodes(sandbox, assume?.addNodes);
  for (const { command } of way.steps) if (command) await runCommand(sandbox, command);
  await settle(sandbox);
  yield {
    about: about(cluster, way.summary),
    preview: prediction.preview,
    result: { ...prediction.result, verdict: way.verdict },
    observed: await run(sandbox, cluster.drain, options),
    way: way.steps.length === 0 ? "none" : way.verdict === "safe" ? "to safe" : "to a rest",
  };
};

/** Drains each node in turn and gives it back. The last two get a hazard first, which the rest must not hide. */
const production: Suite = async function* (sandbox, seed) {
  const dice = new Dice(seed);
  const stopInjector = await startInjector(sandbox);
  try {
    await sandbox.load(productionCluster(dice));
    for (const [turn, node] of dice.shuffled(WORKERS).entries()) {
      const isHealthy = turn < WORKERS.length - 2;
      if (!isHealthy) await sandbox.load(hazard(dice, node));
      const about = `${node}, ${isHealthy ? "healthy" : "with a hazard"}`;
      yield { about, ...(await previewAndRun(sandbox, [node], { force: false })), scoresPods: true };
      await sandbox.kubectl("uncordon", node);
    }
  } finally {
    stopInjector();
  }
};

export const SUITES = { fast, careful, surge, roll, autoscaled, "what-if": whatIf, needs, fixes, production };
