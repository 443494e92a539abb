import { expect, test } from "vitest";
import { previewSchema } from "@/lib/api/preview";
import { PODS } from "@/sandbox/paths";
import { appOf, containersOf, isServing } from "@/sandbox/pods";
import { application } from "@/sandbox/real/application";
import { until } from "@/sandbox/until";
import { deployment, object } from "@/test/builders";
import { Observer } from "../support/observer";
import { useRealCluster } from "../support/real-cluster";
import { printed, runSluice } from "../support/sluice";

const cluster = useRealCluster();

const setting = (kind: string, name: string) => object(["v1", kind], name, {}, { namespace: "default" });
const mounting = (source: object) => ({
  container: { volumeMounts: [{ name: "settings", mountPath: "/settings" }] },
  spec: { volumes: [{ name: "settings", ...source }] },
});
const onA = (name: string, options: object) => deployment(name, ["a"], application({}, options));

test("the preview names exactly the workloads whose replacements a kubelet then cannot start", async () => {
  const deleted = [setting("ConfigMap", "gone"), setting("Secret", "gone")];
  await cluster.load(
    deleted,
    setting("ConfigMap", "kept"),
    onA("mounts-config", mounting({ configMap: { name: "gone" } })),
    onA("mounts-secret", mounting({ secret: { secretName: "gone" } })),
    onA("reads-config", { container: { envFrom: [{ configMapRef: { name: "gone" } }] } }),
    onA("never-pulls", { container: { image: await cluster.node("a").addImage("local"), imagePullPolicy: "Never" } }),
    onA("can-do-without", mounting({ configMap: { name: "gone", optional: true } })),
    onA("has-its-config", mounting({ configMap: { name: "kept" } })),
  );
  await Promise.all(deleted.map((each) => cluster.api.delete(each)));
  const { stdout } = await runSluice(["preview", "a", "-o", "json"], { env: cluster.env });
  const named = previewSchema
    .parse(JSON.parse(String(stdout)))
    .findings.filter(({ code }) => code === "cannot-start")
    .flatMap(({ workloads }) => workloads.map(({ name }) => name));

  expect((await cluster.kubectl("drain", "a")).exitCode).toBe(0);
  const outcomes = async () => {
    const unmounted = await cluster.api.list("/api/v1/events?fieldSelector=reason=FailedMount");
    const outcomeOf = (pod) =>
      isServing(pod)
        ? "Ready"
        : unmounted.some(({ involvedObject }) => involvedObject.uid === pod.metadata.uid)
          ? "FailedMount"
          : containersOf(pod)[0]?.state.waiting?.reason;
    return Object.fromEntries((await cluster.api.list(PODS)).map((pod) => [appOf(pod), outcomeOf(pod)]));
  };
  await expect.poll(outcomes, { timeout: 90_000, interval: 500 }).toEqual({
    "mounts-config": "FailedMount",
    "mounts-secret": "FailedMount",
    "reads-config": "CreateContainerConfigError",
    "never-pulls": "ErrImageNeverPull",
    "can-do-without": "Ready",
    "has-its-config": "Ready",
  });
  expect(named.sort()).toEqual(["mounts-config", "mounts-secret", "never-pulls", "reads-config"]);
});

test("an image that can no longer be pulled costs one replica, and the drain names it", async ({ onTestFinished }) => {
  const image = await cluster.node("a").addImage("withdrawn");
  await cluster.load(deployment("web", ["a", "a", "a", "a"], application({}, { container: { image } })));
  const observer = await Observer.start(cluster);
  onTestFinished(() => observer.stop());
  const drain = runSluice(["drain", "a", "--yes"], { env: cluster.env });
  onTestFinished(() => void drain.kill("SIGKILL"));
  let said = "";
  void printed(drain, /withdrawn/).then(
    ([match]) => (said = match),
    (error) => (said = String(error)),
  );
  expect(await until("the drain to name the image", () => said)).toBe("withdrawn");
  await until("the kubelet to give up for now", () =>
    observer.replacements.some(({ object }) => containersOf(object)[0]?.state.waiting?.reason === "ImagePullBackOff"),
  );
  expect([observer.removed.length, observer.lowestReady("web")]).toEqual([1, 3]);
});
