import path from "node:path";
import { manifests, type Manifest, type Part } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { accessTo, type Access } from "../access";
import type { Api } from "../api";
import { catchUp } from "../catch-up";
import { ControlPlane } from "../control-plane";
import { writeKubeconfig } from "../kubeconfig";
import { load } from "../load";
import { NODES, pathOf, PODS } from "../paths";
import { isFinished, isServing } from "../pods";
import { removeAllBut } from "../reset";
import { tether, type Tethered } from "../tether";
import { findTool } from "../tools";
import { until } from "../until";
import { uidOf } from "../watch";
import { buildImage } from "./image";
import { GATEWAY, Network } from "./network";
import { RealNode, SSH } from "./node";
import { assertCanRunNodes, findPrograms } from "./programs";
import { KUBE_PROXY_FLAGS } from "./settings";
import { startTraffic, type Traffic } from "./traffic";

const NAMES = ["a", "b", "c"];
const LABELS = { pool: "web" };

export interface RealClusterOptions {
  /** Between two renewals of a node's Lease. Kubernetes' own default is 10 s. */
  leaseMs?: number;
  /** How long a silent node still reads Ready. Kubernetes' own default is 50. */
  nodeGraceSeconds?: number;
}

/** The nodes a, b and c, with the label `pool=web`. */
export interface RealCluster extends Access {
  nodes: readonly RealNode[];
  node(name: string): RealNode;
  /** For a program that is to use the cluster: its kubeconfig, and an `ssh` on PATH that reaches these nodes only. */
  env: Record<string, string>;
  /** Returns once each pod is on its node and Ready, unless it is meant not to be. Build pods with `application`. */
  load(...parts: readonly Part[]): Promise<void>;
  /** Makes the application in this pod fail its readiness probe, or pass it again. */
  setProbe(pod: Manifest, probe: "passes" | "fails"): Promise<void>;
  /** Steady requests through kube-proxy to each of these Services, until `stop` or the next reset. */
  traffic(services: readonly string[], perSecond?: number): Promise<Traffic>;
  /** Empties the cluster. Every node is then Ready, and has no cordon, taint, or label or annotation of a test's. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

/** The sandbox's control plane with real nodes. It needs root, and ends with this process at the latest. */
export async function startRealCluster(options: RealClusterOptions = {}): Promise<RealCluster> {
  const { leaseMs = 2000, nodeGraceSeconds } = options;
  await assertCanRunNodes();
  const programs = await findPrograms();
  const network = await Network.start(programs.env, NAMES.length);
  const plane = await ControlPlane.create({ enter: network.enter, port: await network.openPort() });
  const { api, credentials, folder } = plane;
  const disks = path.join(folder, "nodes");
  const nodes: RealNode[] = [];
  const traffics: Traffic[] = [];
  let proxy: Tethered | undefined;
  const stopTraffic = (): Promise<unknown> => Promise.allSettled(traffics.splice(0).map((each) => each.stop()));
  const stop = async (): Promise<void> => {
    await stopTraffic();
    await Promise.all([proxy?.stop(), ...nodes.map((node) => node.stop())]);
    await plane.stop();
    await network.stop();
  };
  const node = (name: string): RealNode => {
    const found = nodes.find((each) => each.name === name);
    if (!found) throw new Error(`There is no node ${name}`);
    return found;
  };

  try {
    await plane.startApiServer([]);
    await plane.startControllers(nodeGraceSeconds);
    const access = await accessTo(plane);
    const fromNodes = { ...credentials, url: credentials.url.replace("127.0.0.1", GATEWAY), serverName: "kubernetes" };
    const env = {
      ...programs.env,
      KUBELET: await findTool("kubelet"),
      NODE_KUBECONFIG: writeKubeconfig(folder, fromNodes, { token: credentials.token }),
      IMAGE_FILE: await buildImage(folder, programs.busybox),
    };
    nodes.push(...NAMES.map((name, n) => new RealNode(name, n, { api, network, disks, env, labels: LABELS, leaseMs })));
    await Promise.all(nodes.map((each) => each.install().then(() => each.powerOn())));
    // kube-proxy waits for a Node of its name, and cares which it is only for local traffic policies.
    const [enter, ...command] = [...network.enter, await findTool("kube-proxy"), ...KUBE_PROXY_FLAGS];
    proxy = tether(enter, [...command, `--kubeconfig=${access.kubeconfig}`], folder, programs.env);
    const setProbe: RealCluster["setProbe"] = async ({ metadata: { namespace = "default", name } }, probe) => {
      const command = probe === "fails" ? ["touch"] : ["rm", "-f"];
      const { failed, stderr } = await access.kubectl("exec", "-n", namespace, name, "--", ...command, "/tmp/unready");
      if (failed) throw new Error(stderr);
    };
    const registered = await api.list(NODES);
    const reset = async (): Promise<void> => {
      await stopTraffic();
      await Promise.all(nodes.map((each) => each.reset()));
      await removeAllBut(api, ({ kind, metadata }) => kind === "Node" && NAMES.includes(metadata.name));
      for (const kind of ["configmaps", "secrets"]) await api.delete(`/api/v1/namespaces/default/${kind}`);
      await Promise.all(registered.map((each) => restore(api, each)));
      await catchUp(api);
      proxy?.assertRunning();
    };
    await reset();
    return {
      ...access,
      nodes,
      node,
      setProbe,
      reset,
      stop,
      env: { KUBECONFIG: access.kubeconfig, PATH: `${path.dirname(SSH)}:${process.env.PATH}`, SANDBOX_NODES: disks },
      async load(...parts) {
        const sick = new Set<string>();
        const makeUnready = async (pod: Manifest): Promise<void> => {
          await until(`${pathOf(pod)} to start`, async () => isServing(await api.get(pod)));
          await setProbe(pod, "fails");
          await until(`${pathOf(pod)} to fall sick`, async () => !isServing(await api.get(pod)));
          sick.add(uidOf(pod));
        };
        const earlier = (await api.list(PODS)).map(uidOf);
        await load(api, { hurried: false, makeUnready }, manifests(parts));
        await untilStarted(api, new Set([...earlier, ...sick]));
      },
      async traffic(services, perSecond = 20) {
        const traffic = await startTraffic({ api, network }, services, perSecond);
        traffics.push(traffic);
        return traffic;
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function untilStarted(api: Api, excused: ReadonlySet<string>): Promise<void> {
  const hasSettled = (pod: Manifest): boolean =>
    !pod.spec?.nodeName ||
    excused.has(uidOf(pod)) ||
    isServing(pod) ||
    isFinished(pod) ||
    Boolean(scripted(pod, "phase")) ||
    (Boolean(scripted(pod, "neverReady") ?? scripted(pod, "crashLoop")) && pod.status?.phase === "Running");
  let starting: Manifest[] = [];
  await until(
    () => starting.map(pathOf).join(", "),
    async () => (starting = (await api.list(PODS)).filter((pod) => !hasSettled(pod))).length === 0,
  );
}

/** Gives a node the labels and annotations with which it registered, and waits for its controller to agree. */
async function restore(api: Api, registered: Manifest): Promise<void> {
  const { metadata } = await api.get(registered);
  const only = (field: "labels" | "annotations"): object => ({
    ...Object.fromEntries(Object.keys(metadata[field] ?? {}).map((key) => [key, null])),
    ...registered.metadata[field],
  });
  await api.patch(registered, {
    metadata: { labels: only("labels"), annotations: only("annotations") },
    // The node lifecycle controller lifts this taint once it has seen the node well.
    spec: { unschedulable: null, taints: [{ key: "node.kubernetes.io/unreachable", effect: "NoExecute" }] },
  });
  await until(`${pathOf(registered)} to be well`, async () => !(await api.get(registered)).spec?.taints);
}
