import { manifests, type Part } from "@/lib/sample/manifest";
import { accessTo, type Access } from "./access";
import { Autoscaler, type Autoscaling } from "./autoscaler";
import { catchUp } from "./catch-up";
import { ControlPlane } from "./control-plane";
import { Kubelets, type Timing } from "./kubelets";
import { load } from "./load";
import { Power, type Boot, type Booted, type Reboot } from "./reboot";
import { reset } from "./reset";

export interface SandboxOptions extends Partial<Timing> {
  /** False leaves the API server alone: no controllers, scheduler or kubelets, and so no `load`. */
  controllers?: boolean;
  apiServerFlags?: readonly string[];
  /** How long a silent node still reads Ready. Kubernetes' own default is 50. */
  nodeGraceSeconds?: number;
}

export interface Sandbox extends Access {
  /** Returns once every pod runs where it should and budgets are computed. It can add to an earlier load. */
  load(...parts: readonly Part[]): Promise<void>;
  /** Empties the cluster and restores the timing. */
  reset(): Promise<void>;
  setTiming(timing: Partial<Timing>): void;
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
  const { startMs = 200, stopMs = 100, leaseMs = 500, controllers = true, apiServerFlags = [] } = options;
  const plane = await ControlPlane.create();
  const { api } = plane;
  const kubelets = new Kubelets(api, { startMs, stopMs, leaseMs });
  const power = new Power(api, kubelets);
  let autoscaler: Autoscaler | undefined;
  const stop = async (): Promise<void> => {
    await autoscaler?.stop();
    kubelets.stop();
    return plane.stop();
  };
  let access: Access;
  try {
    await plane.startApiServer(apiServerFlags);
    access = await accessTo(plane);
    if (controllers) {
      await plane.startControllers(options.nodeGraceSeconds);
      await kubelets.start();
      await catchUp(api).finally(() => plane.assertRunning());
    }
  } catch (error) {
    await stop();
    throw error;
  }

  const setTiming: Sandbox["setTiming"] = (timing) => {
    kubelets.timing = { ...kubelets.timing, ...timing };
  };
  return {
    ...access,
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
    reboot: (node, how) => power.reboot(node, how),
    powerOff: (node) => power.off(node),
    powerOn: (node, how) => power.on(node, how),
    stopKubelet: (node) => power.off(node),
    startKubelet: (node) => power.startKubelet(node),
  };
}
