import { budget, HOSTNAME, namespace, node, service, ZONE } from "@/lib/sample/build-objects";
import { apart, daemonSet, deployment, spread } from "@/lib/sample/build-workloads";
import { merged, type Json, type Manifest } from "@/lib/sample/manifest";
import { materialize } from "@/lib/sample/materialize";
import { asStored, containerOf } from "./ballast";

export const PODS_PER_NODE = 30;
const NAMESPACES = 100;
const ZONES = ["east", "west", "north"];
const REPLICAS = [3, 6, 9, 12, 15, 18];

export const nodeName = (index: number): string => `node-${String(index).padStart(4, "0")}`;

const preferApart = (app: string): Json => ({
  affinity: {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, podAffinityTerm: { labelSelector: { matchLabels: { app } }, topologyKey: HOSTNAME } },
      ],
    },
  },
});

const PLACEMENTS: ((app: string) => Json)[] = [
  (app) => apart(app),
  (app) => spread(app),
  (app) => ({ ...preferApart(app), ...spread(app, { whenUnsatisfiable: "ScheduleAnyway" }) }),
  (app) => ({ ...apart(app), ...spread(app, { maxSkew: 2, topologyKey: ZONE }) }),
  () => ({}),
];

/** No controller runs beside the fleet, so budgets come with the status that one would give them. */
const budgetStatus = (replicas: number): Json => ({
  observedGeneration: 1,
  disruptionsAllowed: 1,
  currentHealthy: replicas,
  desiredHealthy: replicas - 1,
  expectedPods: replicas,
});

export function workload(index: number, on: readonly string[], fitsNowhere = false): Manifest[] {
  const app = `app-${index}`;
  const where = { namespace: `team-${index % NAMESPACES}` };
  const options = {
    ...where,
    cpu: `${50 + ((index * 37) % 551)}m`,
    memory: `${128 + ((index * 53) % 1901)}Mi`,
    labels: { "app.kubernetes.io/part-of": where.namespace, "app.kubernetes.io/version": `1.${index % 40}.0` },
    spec: { ...PLACEMENTS[index % PLACEMENTS.length]?.(app), ...(fitsNowhere && { nodeSelector: { pool: "gone" } }) },
    container: containerOf(app),
  };
  const parts = [deployment(app, on, options), service(app, { ...where, patch: { spec: { clusterIP: "None" } } })];
  const guard = budget(app, { maxUnavailable: 1 }, { ...where, patch: { status: budgetStatus(on.length) } });
  const objects = materialize(index % 7 < 4 ? [...parts, guard] : parts, Date.now());
  return objects.filter(({ kind }) => kind !== "Namespace").map(asStored);
}

/**
 * A running cluster in three zones. Each node holds one daemon pod and 29 pods of different Deployments, whose
 * requests differ. Four in five have anti-affinity, topology spread or both, and four in seven have a budget.
 */
export function* fleet(size: number, stranded = false): Generator<Manifest> {
  const nodes = Array.from({ length: size }, (_, index) =>
    node(nodeName(index), { cpu: 16, memory: "64Gi", zone: ZONES[index % 3], labels: { pool: `pool-${index % 10}` } }),
  );
  const namespaces = Array.from({ length: NAMESPACES }, (_, index) => namespace(`team-${index}`));
  const agent = daemonSet("agent", { namespace: "team-0", container: containerOf("agent") });
  for (const object of materialize([...namespaces, ...nodes, agent], Date.now())) {
    yield asStored(object.kind === "Pod" ? pinned(object) : object);
  }

  const total = size * (PODS_PER_NODE - 1);
  for (let index = 0, placed = 0; placed < total; index++) {
    const replicas = Math.min(REPLICAS[index % REPLICAS.length] ?? 1, total - placed, size);
    yield* workload(
      index,
      Array.from({ length: replicas }, () => nodeName(placed++ % size)),
      stranded && index % 97 === 0,
    );
  }
}

/** The DaemonSet controller names the node in an affinity, which gives every daemon pod a spec of its own. */
function pinned(pod: Manifest): Manifest {
  const name = `agent-${pod.spec?.nodeName}`;
  const term = { matchFields: [{ key: "metadata.name", operator: "In", values: [pod.spec?.nodeName] }] };
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } };
  return merged(pod, { metadata: { name, uid: name }, spec: { affinity: { nodeAffinity } } });
}
