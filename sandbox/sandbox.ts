import { execa, type ResultPromise } from "execa";
import { manifests, type Part } from "@/lib/sample/manifest";
import type { Api, Credentials } from "./api";
import { Autoscaler, type Autoscaling } from "./autoscaler";
import { catchUp } from "./catch-up";
import { ControlPlane } from "./control-plane";
import { writeKubeconfig, type Identity } from "./kubeconfig";
import { Kubelets, type Timing } from "./kubelets";
import { load } from "./load";
import { Power, type Boot, type Booted, type Reboot } from "./reboot";
import { reset } from "./reset";
import { findTool } from "./tools";

export interface SandboxOptions extends Partial<Timing> {
  /** False leaves the API server alone: no controllers, scheduler or kubelets, and so no `load`. */
  controllers?: boolean;
  apiServerFlags?: readonly string[];
  /** How long a silent node still reads Ready. Kubernetes' own default is 50. */
  nodeGraceSeconds?: number;
}

export interface Sandbox extends Credentials {
  /** The path of the administrator's kubeconfig. */
  kubeconfig: string;
  /** Temporary; it goes with the sandbox. */
  folder: string;
  /** Paths of a certificate for 127.0.0.1 that `ca` vouches for, and of its key. */
  tlsFiles: { cert: string; key: string };
  api: Api;
  /** Returns once every pod runs where it should and budgets are computed. It can add to an earlier load. */
  load(...parts: readonly Part[]): Promise<void>;
  /** Empties the cluster and restores the timing. */
  reset(): Promise<void>;
  /** It does not reject: read `exitCode`. */
  kubectl(...args: readonly string[]): ResultPromise<{ reject: false }>;
  kubeconfigFor(identity: Identity, server?: string): string;
  setTiming(timing: Partial<Timing>): void;
  restartApiServer(): Promise<void>;
  reboot(node: string, how?: Reboot): Promise<Booted>;
  /** Its Lease is renewed no more. It and its pods read Ready until the grace period for nodes is over. */
  powerOff(node: string): Promise<void>;
  powerOn(node: string, how?: Boot): Promise<Booted>;
  stopKubelet(node: string): Promise<void>;
  startKubelet(node: string): Promise<void>;
  /** Starts a stand-in for cluster-autoscaler on a pool that has been loaded. It runs until the next reset. */
  autoscale(group: Autoscaling): Promise<Autoscaler>;
  /** The autoscaler has a node on its way, or is about to ask for one. */
  isGrowing(): boolean;
  stop(): Promise<void>;
}

/** A real control plane with stand-ins for the kubelets. It ends with this process at the latest. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { startMs = 200, stopMs = 100, leaseMs = 1000, controllers = true, apiServerFlags = [] } = options;
  const kubectl = await findTool("kubectl");
  const plane = await ControlPlane.create();
  const { api, credentials, folder, tlsFiles } = plane;
  const kubelets = new Kubelets(api, { startMs, stopMs, leaseMs });
  const power = new Power(api, kubelets);
  let autoscaler: Autoscaler | undefined;
  const stop = async (): Promise<void> => {
    await autoscaler?.stop();
    kubelets.stop();
    return plane.stop();
  };
  try {
    await plane.startApiServer(apiServerFlags);
    if (controllers) {
      await plane.startControllers(options.nodeGraceSeconds);
      await kubelets.start();
      await catchUp(api).finally(() => plane.assertRunning());
    }
  } catch (error) {
    await stop();
    throw error;
  }

  const kubeconfigFor: Sandbox["kubeconfigFor"] = (identity, url = credentials.url) =>
    writeKubeconfig(folder, { ...credentials, url }, identity);
  const kubeconfig = kubeconfigFor({ token: credentials.token });
  const setTiming: Sandbox["setTiming"] = (timing) => {
    kubelets.timing = { ...kubelets.timing, ...timing };
  };
  return {
    ...credentials,
    kubeconfig,
    folder,
    tlsFiles,
    api,
    kubeconfigFor,
    setTiming,
    stop,
    load: (...parts) => load(api, kubelets, manifests(parts)),
    async autoscale(group) {
      await autoscaler?.stop();
      return (autoscaler = await Autoscaler.start(api, group));
    },
    isGrowing: () => autoscaler?.isIdle === false,
    async reset() {
      await autoscaler?.stop();
      autoscaler = undefined;
      setTiming({ startMs, stopMs, leaseMs });
      return reset(api, controllers);
    },
    // With the sandbox's folder for a home, kubectl reads no preferences and leaves no cache.
    kubectl: (...args) => execa(kubectl, args, { reject: false, env: { KUBECONFIG: kubeconfig, HOME: folder } }),
    restartApiServer: () => plane.restartApiServer(),
    reboot: (node, how) => power.reboot(node, how),
    powerOff: (node) => power.off(node),
    powerOn: (node, how) => power.on(node, how),
    stopKubelet: (node) => power.off(node),
    startKubelet: (node) => power.startKubelet(node),
  };
}
