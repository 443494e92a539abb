import { expect, test } from "vitest";
import { cluster } from "../builders";
import { likeKubectl } from "../scenarios/scenario";
import { previewOf } from "../test-run";
import { randomCluster } from "./random-cluster";

/** Real drains of these went another way than the preview's worst case. Adding a rule gives every seed a new cluster. */
test.each([
  [64, "crowd-z"],
  [81, "affinity"],
  [133, "preemption-batch"],
  [148, "node-affinity"],
  [163, "crowd-z"],
  [198, "overhead"],
  [201, "dead-node"],
])("in seed %i the fate of %s is announced as a tight fit", (seed, app) => {
  const { manifests, drain } = randomCluster(seed);
  const { findings } = previewOf(cluster(manifests), drain, likeKubectl().options);
  const tight = findings.filter(({ message }) => message.includes("tight fit"));
  expect(tight.flatMap(({ workloads }) => workloads.map(({ name }) => name))).toContain(app);
});
