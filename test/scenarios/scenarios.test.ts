import { expect, test } from "vitest";
import { cluster } from "../builders";
import { previewOf } from "../test-run";
import { likeKubectl, resultOf } from "./scenario";
import { SCENARIOS } from "./scenarios";

for (const { about, parts, drain, verdict, pods } of SCENARIOS.filter(({ admission }) => !admission)) {
  test(about, () => {
    const state = cluster(parts);
    const { nodes, options } = likeKubectl(drain);
    expect(resultOf(previewOf(state, nodes, options), state)).toEqual({ verdict, pods });
  });
}
