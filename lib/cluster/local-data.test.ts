import { expect, test } from "vitest";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { cluster, deployment, nodes, podOf, statefulSet, type PodOptions } from "@/test/builders";
import { volumesDeletedWith, whyScratch } from "./local-data";

const dataDeletedWith = (state, pod) => volumesDeletedWith(pod).filter((volume) => !whyScratch(state, pod, volume));

const AUTOSCALER = "cluster-autoscaler.kubernetes.io";
const mounting = (name: string, mountPath: string, readOnly = false): Json => ({
  name,
  volumeMounts: [{ name: "scratch", mountPath, readOnly }],
});
const web = (options: PodOptions): Manifest => deployment("web", ["a"], { emptyDir: "/srv/work", ...options });

test.each<[string, Manifest, string[], boolean]>([
  ["an app's own directory", web({}), [], true],
  ["one that --scratch names", web({}), ["scratch"], false],
  ["one below a path of --scratch", web({}), ["/srv"], false],
  ["one that only begins like that path", web({}), ["/srv/wo"], true],
  [
    "one that the autoscaler may lose",
    web({ annotations: { [`${AUTOSCALER}/safe-to-evict-local-volumes`]: "x, scratch" } }),
    [],
    false,
  ],
  [
    "another than the autoscaler may lose",
    web({ annotations: { [`${AUTOSCALER}/safe-to-evict-local-volumes`]: "x" } }),
    [],
    true,
  ],
  ["any of a pod that is safe to evict", web({ annotations: { [`${AUTOSCALER}/safe-to-evict`]: "true" } }), [], false],
  [
    "a known sidecar's",
    web({ spec: { containers: [{ name: "main" }, mounting("istio-proxy", "/var/lib/istio/data")] } }),
    [],
    false,
  ],
  [
    "one that the app shares with a sidecar",
    web({ spec: { containers: [mounting("main", "/data"), mounting("istio-proxy", "/data")] } }),
    [],
    true,
  ],
  [
    "one that an init container fills",
    web({ spec: { initContainers: [mounting("fill", "/site")], containers: [mounting("main", "/site", true)] } }),
    [],
    false,
  ],
  ["a Deployment's below /tmp", web({ emptyDir: "/tmp/kafka-logs" }), [], false],
  ["that of a StatefulSet without claims", statefulSet("web", ["a"], { emptyDir: "/tmp/kafka-logs" }), [], true],
])("whether an emptyDir holds data: %s", (_, workload, scratch, holdsData) => {
  const state = Object.assign(cluster(nodes("a"), workload), { scratch });
  expect(dataDeletedWith(state, podOf(state, "web")).length > 0).toBe(holdsData);
});

test("an emptyDir that admission injected with a container holds none", () => {
  const state = cluster(nodes("a"), deployment("web", ["a"]));
  const pod = podOf(state, "web");
  const emptyDirs = [
    { name: "agent", inMemory: false, mounts: [{ container: "agent", path: "/data", readOnly: false }] },
  ];
  expect(dataDeletedWith(state, { ...pod, spec: { ...pod.spec, emptyDirs } })).toEqual([]);
});
