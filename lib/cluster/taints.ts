import { OUT_OF_SERVICE } from "@/lib/api/marks";

export interface Taint {
  key: string;
  value: string;
  effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

/** An empty key or effect is a wildcard. */
export interface Toleration {
  key: string;
  operator: "Equal" | "Exists";
  value: string;
  effect: Taint["effect"] | "";
  /** It has `tolerationSeconds`, after which a NoExecute taint evicts the pod. */
  expires?: boolean;
}

export const CORDON_TAINT: Taint = { key: "node.kubernetes.io/unschedulable", value: "", effect: "NoSchedule" };

export const tolerates = (tolerations: readonly Toleration[], taint: Taint): boolean =>
  tolerations.some(
    ({ key, operator, value, effect }) =>
      (effect === "" || effect === taint.effect) &&
      (key === "" || key === taint.key) &&
      (operator === "Exists" || value === taint.value),
  );

export const OUT_OF_SERVICE_TAINT: Taint = { key: OUT_OF_SERVICE, value: "nodeshutdown", effect: "NoExecute" };

export const isOutOfService = ({ taints }: { taints: readonly Taint[] }): boolean =>
  taints.some(({ key }) => key === OUT_OF_SERVICE);
