import { matchesVersion } from "@/lib/cluster/nodes";
import type { Gate, Moment, ReturnedNode } from "./gate";

export const versions: Gate<Pick<ReturnedNode, "live" | "expects">, Moment> = {
  name: "versions",
  applies: (_, { expects }) => Boolean(expects.expectKernelVersion ?? expects.expectKubeletVersion),
  problem(_, { live, expects }) {
    const expectations = [
      ["kernel", live.kernelVersion, expects.expectKernelVersion],
      ["kubelet", live.kubeletVersion, expects.expectKubeletVersion],
    ] as const;
    const wrong = expectations.flatMap(([part, version, expected]) =>
      expected && !matchesVersion(version, expected)
        ? `${live.name} has ${part} ${version ?? "unknown"}, not ${expected}.`
        : [],
    );
    return wrong.join(" ") || undefined;
  },
};
