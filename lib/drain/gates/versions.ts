import { matchesVersion } from "@/lib/cluster/nodes";
import type { Gate, ReturnedNode } from "./gate";

export const versions: Gate<ReturnedNode> = {
  name: "versions",
  applies: ({ run: { plan } }) => Boolean(plan.options.expectKernelVersion ?? plan.options.expectKubeletVersion),
  problem({ run: { plan } }, { live }) {
    const expectations = [
      ["kernel", live.kernelVersion, plan.options.expectKernelVersion],
      ["kubelet", live.kubeletVersion, plan.options.expectKubeletVersion],
    ] as const;
    const wrong = expectations.flatMap(([part, version, expected]) =>
      expected && !matchesVersion(version, expected)
        ? `${live.name} has ${part} ${version ?? "unknown"}, not ${expected}.`
        : [],
    );
    return wrong.join(" ") || undefined;
  },
};
