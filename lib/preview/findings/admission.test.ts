import { expect, test } from "vitest";
import { stateOf } from "@/lib/kube/objects/convert";
import {
  budget,
  cluster,
  deployment,
  HOSTNAME,
  namespace,
  nodes,
  object,
  service,
  snapshotOf,
  statefulSet,
  webhook,
} from "@/test/builders";
import { codes, finding, preview } from "@/test/previews";

const web = [nodes("a", "b"), deployment("web", ["a", "b"], { cpu: 1 })];
const enforcing = (level: string) => namespace("default", { "pod-security.kubernetes.io/enforce": level });
const limits = (cpu: string) =>
  object(
    ["v1", "LimitRange"],
    "limits",
    { spec: { limits: [{ type: "Container", min: { cpu } }] } },
    { namespace: "default" },
  );

/** The running cluster, after `change` to each object of a kind. */
function changed(parts: Parameters<typeof snapshotOf>, kind: string, change: (item) => void) {
  const { items } = snapshotOf(...parts);
  items.filter((item) => item.kind === kind).forEach(change);
  return stateOf(items);
}

test.each([
  ["Pod Security", enforcing("restricted"), enforcing("baseline"), /PodSecurity "restricted:latest"/],
  ["a LimitRange", limits("2"), limits("1"), /minimum/],
])("%s that came after the pods refuses their replacements", (_, refusing, admitting, message) => {
  expect(finding(preview(cluster(web, refusing)), "not-recreated").message).toMatch(message);
  expect(codes(preview(cluster(web, admitting)))).toEqual([]);
});

test("a ReplicaSet that reports a failure to create is quoted", () => {
  const failure = { type: "ReplicaFailure", status: "True", reason: "FailedCreate", message: "images must be signed" };
  const state = changed(web, "ReplicaSet", (set) => (set.status = { conditions: [failure] }));
  expect(finding(preview(state), "not-recreated").message).toContain("images must be signed");
});

test("a roll is blocked where a webhook on nodes would lose its only backend for good", () => {
  const rules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["UPDATE"], resources: ["nodes"] }];
  const roll = (spec: object, failurePolicy: string) =>
    preview(
      cluster(
        nodes("a", "b"),
        deployment("gate", ["a"], { spec }),
        service("gate"),
        webhook("gate", [], { rules, failurePolicy }),
      ),
      { roll: true },
    );
  const pinned = { nodeSelector: { [HOSTNAME]: "a" } };
  expect(codes(roll(pinned, "Fail"))).toContain("blocker uncordon-refused");
  expect([roll(pinned, "Ignore").verdict, roll({}, "Fail").verdict]).toEqual(["risky", "risky"]);
});

test("a blocked preview shows the outage that lies behind its blocker", () => {
  const result = preview(cluster(nodes("a", "b"), deployment("db", ["a"]), budget("db", { minAvailable: 1 })));
  expect(codes(result)).toEqual(["blocker budget-blocks", "risk outage"]);
});

test("a member that comes back on a waiting revision is noted", () => {
  const keeper = [nodes("a", "b"), statefulSet("keeper", ["a", "b"])];
  const state = changed(keeper, "StatefulSet", (set) => {
    set.spec.updateStrategy = { type: "OnDelete" };
    set.status.updateRevision = "keeper-two";
  });
  expect([codes(preview(state)), codes(preview(cluster(keeper)))]).toEqual([["info new-revision"], []]);
});
