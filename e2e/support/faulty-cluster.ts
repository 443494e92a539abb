import { afterAll, afterEach, beforeAll, expect } from "vitest";
import type { Part } from "@/lib/sample/manifest";
import type { Settings } from "@/lib/operations/sluice";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { FaultProxy, type ProxiedRequest } from "./fault-proxy";
import { Observer } from "./observer";
import { Operator } from "./operator";

/** A real eviction, not the preview's dry run. */
export const EVICTION = /^POST \S+\/eviction$/;
export const NODE_PATCH = /^PATCH \/api\/v1\/nodes\/[\w-]+(\?(?!.*dryRun).*)?$/;

export const evictionOf =
  (app: string) =>
  ({ line }: ProxiedRequest): boolean =>
    EVICTION.test(line) && line.includes(`/pods/${app}-`);

/** A sandbox behind a fault proxy for all of a file's tests, emptied after each. */
export function useFaultyCluster() {
  const operators: Operator[] = [];
  const world = {
    sandbox: undefined as unknown as Sandbox,
    proxy: undefined as unknown as FaultProxy,
    observer: undefined as unknown as Observer,

    async load(...parts: Part[]): Promise<void> {
      await world.sandbox.load(...parts);
      world.observer = await Observer.start(world.sandbox);
    },

    async operator(settings: Settings = {}): Promise<Operator> {
      const operator = await Operator.open({ kubeconfig: world.proxy.kubeconfig, ...settings });
      operators.push(operator);
      return operator;
    },

    async node(name: string) {
      const { spec, metadata } = await world.sandbox.api.get(`/api/v1/nodes/${name}`);
      return {
        cordoned: spec?.unschedulable ?? false,
        note: JSON.parse(metadata.annotations?.["sluice/cordon"] ?? "null"),
      };
    },

    /** The API server's own account: exactly the node's pods went, and every event is in the journal once. */
    async expectDrained(node: string, events: { id: number; type: string; pod?: unknown }[]): Promise<void> {
      const { observer } = world;
      await observer.catchUp();
      const planned = observer.pods.filter((pod) => pod.original && pod.node === node).map(({ uid }) => uid);
      expect(observer.removed.map(({ uid }) => uid).sort()).toEqual(planned.sort());
      expect(observer.pods.filter((pod) => pod.node === node && !pod.gone)).toEqual([]);
      for (const { app } of observer.removed) expect(observer.readyNow(app), app).toBe(observer.readyAtFirst(app));
      expect(await world.node(node)).toEqual({
        cordoned: true,
        note: expect.not.objectContaining({ run: expect.anything() }),
      });

      expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
      expect(events.flatMap(({ type, pod }) => (type === "replacement-ready" ? [pod] : [])).sort()).toEqual(planned);
      expect(events.filter(({ type }) => type === "ended")).toEqual([events.at(-1)]);
    },
  };

  beforeAll(async () => {
    world.sandbox = await startSandbox();
    world.proxy = await FaultProxy.start(world.sandbox);
  });
  afterEach(async () => {
    await Promise.all(operators.splice(0).map((operator) => operator.close()));
    world.observer?.stop();
    world.proxy.reset();
    await world.sandbox.reset();
  });
  afterAll(async () => {
    await world.proxy?.stop();
    await world.sandbox?.stop();
  });
  return world;
}
