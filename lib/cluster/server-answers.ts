import type { Refusal } from "@/lib/api/steps";
import type { PodSpec } from "./pod-spec";
import type { Labels } from "./selector";

/** What admission made of a pod from one template. Without `admitted` or `refusal`, it passed and was not returned. */
export interface TemplateAnswer {
  /** The UID of the controller that has the template. */
  controller: string;
  template: PodSpec;
  admitted?: { labels: Labels; spec: PodSpec };
  refusal?: string;
}

/** What only the API server knows, as its dry runs showed it for one preview. */
export interface ServerAnswers {
  /** By the UID of the workload. */
  templates: ReadonlyMap<string, readonly TemplateAnswer[]>;
  /** By pod UID: why the kubelet's last delete would be refused. */
  deletions: ReadonlyMap<string, Refusal>;
  /** By pod UID: the requests about it that got no verdict. */
  unanswered: { creations: ReadonlyMap<string, Refusal>; deletions: ReadonlyMap<string, Refusal> };
  /** Whether each ConfigMap and Secret exists, as `NAMESPACE/Secret NAME`, where the server would say. */
  references: ReadonlyMap<string, boolean>;
  /** The texts of its Warning headers. */
  warnings: readonly string[];
  /** Such as v1.34.3. */
  version?: string;
}
