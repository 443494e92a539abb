import fc from "fast-check";
import { expect, test } from "vitest";
import { budget, cluster, nodes, pod } from "@/test/builders";
import { podsMatching, selecting } from "./pods";
import { matches } from "./selector";

/** Most of these keys have no index. */
const labels = fc.dictionary(
  fc.constantFrom("app", "tier", "version", "pod-template-hash", "app.kubernetes.io/part-of"),
  fc.constantFrom("x", "y"),
);

test("a budget finds its pods, and a pod its budgets, whichever labels it selects by", () => {
  fc.assert(
    fc.property(fc.array(labels, { minLength: 1, maxLength: 6 }), labels, (ofPods, matchLabels) => {
      const state = cluster(
        nodes("a"),
        ofPods.map((labels, index) => pod(`pod-${index}`, "a", { labels })),
        budget("guard", { minAvailable: 1, selector: { matchLabels } }),
      );
      const [{ selector }] = state.all("PodDisruptionBudget");
      const selected = state.all("Pod").filter((pod) => matches(selector, pod.labels));
      expect(new Set(podsMatching(state, "default", selector))).toEqual(new Set(selected));
      expect(state.all("Pod").filter((pod) => selecting(state, "PodDisruptionBudget", pod).length > 0)).toEqual(
        selected,
      );
    }),
    { seed: 1, numRuns: 200 },
  );
});
