import { expect, test } from "vitest";
import { stateOf } from "@/lib/kube/objects/convert";
import { cluster, deployment, HOSTNAME, nodes, snapshotOf, statefulSet, volume } from "@/test/builders";
import { codes, finding, preview } from "@/test/previews";

function storeWhoseClaim(metadata: object, persistentVolumeReclaimPolicy: string) {
  const { items } = snapshotOf(
    nodes("a", "b"),
    [0, 1].map((member) => volume(`data-store-${member}`, { patch: { spec: { persistentVolumeReclaimPolicy } } })),
    statefulSet("store", ["a", "b"], { claimTemplate: "data" }),
  );
  Object.assign(items.find(({ kind }) => kind === "PersistentVolumeClaim")!.metadata, metadata);
  return stateOf(items);
}

test.each([
  ["Delete", /data-store-0 has been deleted.*reclaim policy Delete, so it is erased/],
  ["Retain", /reclaim policy Retain, so it is released/],
])("a deleted claim goes with its pod, under the reclaim policy %s", (policy, message) => {
  const result = preview(storeWhoseClaim({ deletionTimestamp: "2025-06-01T00:00:00Z" }, policy));
  expect(finding(result, "data-lost")).toMatchObject({ severity: "risk", message: expect.stringMatching(message) });
  expect(preview(storeWhoseClaim({}, policy)).verdict).toBe("safe");
});

const site = (accessMode: "ReadWriteOnce" | "ReadWriteMany", spec = {}) =>
  cluster(
    nodes("a", "b", "c"),
    volume("uploads", { accessMode }),
    deployment("site", ["a", "a"], { claims: ["uploads"], spec }),
  );

test("replicas that share a ReadWriteOnce disk leave together, and may be parted", () => {
  const result = preview(site("ReadWriteOnce"));
  expect(codes(result)).toEqual(["risk shared-disk", "risk outage"]);
  expect(finding(result, "outage").message).toContain("They share a disk");
  expect(result.workloads).toMatchObject([{ readyLowest: 0, readyAfter: 1 }]);
});

test("pod affinity keeps the sharers together, and a ReadWriteMany disk needs none", () => {
  const term = { labelSelector: { matchLabels: { app: "site" } }, topologyKey: HOSTNAME };
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  const together = preview(site("ReadWriteOnce", { affinity }));
  expect(together.verdict).toBe("risky");
  expect(codes(together)).not.toContain("risk shared-disk");
  expect(preview(site("ReadWriteMany")).verdict).toBe("safe");
});

const [LEFT, EXCUSED] = [["risk data-left-behind"], ["info scratch-cleared"]];

test.each<[string, object, boolean, string[]]>([
  ["a directory that is written", { path: "/srv/archive" }, false, LEFT],
  ["a database below /usr", { path: "/usr/local/mysql/data" }, false, LEFT],
  ["a site below /usr/share", { path: "/usr/share/nginx/html" }, false, LEFT],
  ["certificates below /etc", { path: "/etc/letsencrypt" }, false, LEFT],
  ["a Docker volume", { path: "/var/lib/docker/volumes/uploads" }, false, LEFT],
  ["a read-only mount", { path: "/srv/archive" }, true, []],
  ["a socket", { path: "/srv/agent", type: "Socket" }, false, []],
  ["a device", { path: "/dev/fuse" }, false, EXCUSED],
  ["the node's logs", { path: "/var/log" }, false, EXCUSED],
  ["the node's time zone", { path: "/etc/localtime" }, false, EXCUSED],
  ["the node's programs", { path: "/usr/local/bin" }, false, EXCUSED],
])("a hostPath that is %s", (_, hostPath, readOnly, findings) => {
  const spec = { volumes: [{ name: "files", hostPath }] };
  const container = { volumeMounts: [{ name: "files", mountPath: "/files", readOnly }] };
  const result = preview(cluster(nodes("a", "b"), deployment("archive", ["a", "b"], { spec, container })));
  expect(codes(result)).toEqual(findings);
});

test("a hostPath volume without node affinity leaves its data behind", () => {
  const [disk, claim] = volume("ledger");
  const onHost = { ...disk, spec: { ...disk.spec, csi: undefined, hostPath: { path: "/srv/ledger" } } };
  const state = cluster(nodes("a", "b"), onHost, claim, deployment("ledger", ["a"], { claims: ["ledger"] }));
  expect(finding(preview(state), "data-left-behind").message).toContain("/srv/ledger (claim ledger)");
});
