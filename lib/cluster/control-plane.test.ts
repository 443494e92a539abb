import { expect, test } from "vitest";
import { cluster, nodes, pod } from "@/test/builders";
import { codes, preview } from "@/test/previews";

test.each([
  ["its label", { labels: { component: "etcd" } }],
  ["its container's name", { container: { name: "etcd" } }],
])("a sick member of etcd is known by %s", (_, options) => {
  const annotations = { "kubernetes.io/config.mirror": "5f1c" };
  const members = ["a", "b", "c"].map((on) =>
    pod(`etcd-${on}`, on, { ...options, annotations, crashLoop: on === "b" }),
  );
  expect(codes(preview(cluster(nodes("a", "b", "c"), members), { roll: true }))).toContain(
    "risk control-plane-unhealthy",
  );
});
