/** Builders for everything but pods and their controllers. */
import type { IntOrPercent } from "@/lib/cluster/objects";
import type { Labels } from "@/lib/cluster/selector";
import { merged, type Json, type Manifest, type Spec } from "./manifest";
import { script } from "./script";

export const HOSTNAME = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";

export interface ObjectOptions {
  namespace?: string;
  /** Merged into the object. */
  patch?: Json;
  /** Merged into the object once everything runs. */
  later?: Json;
}

/** `namespace` is left out for a kind that has none. */
export function object(
  [apiVersion, kind]: readonly [string, string],
  name: string,
  body: Json,
  { namespace, patch, later }: ObjectOptions = {},
): Manifest {
  const metadata = { name, namespace, annotations: later && script({ later: JSON.stringify(later) }) };
  return [{ metadata }, body, patch].reduce<Manifest>(merged, { apiVersion, kind, metadata: { name } });
}

export interface NodeOptions extends Omit<ObjectOptions, "namespace"> {
  cpu?: string | number;
  memory?: string;
  pods?: number;
  /** Further allocatable resources. */
  resources?: Labels;
  zone?: string;
  labels?: Labels;
  annotations?: Labels;
  taints?: Spec["taints"];
  unschedulable?: boolean;
  /** Its kubelet falls silent once everything runs. */
  dead?: boolean;
  kubeletVersion?: string;
  kernelVersion?: string;
}

export function node(name: string, options: NodeOptions = {}): Manifest {
  const { cpu = 4, memory = "16Gi", pods = 110, kubeletVersion = "v1.34.3", kernelVersion = "6.8.0-60" } = options;
  const capacity = { cpu: `${cpu}`, memory, pods: `${pods}`, "ephemeral-storage": "100Gi", ...options.resources };
  const body = {
    metadata: {
      labels: { [HOSTNAME]: name, [ZONE]: options.zone, ...options.labels },
      annotations: { ...script({ dead: options.dead }), ...options.annotations },
    },
    spec: { taints: options.taints, unschedulable: options.unschedulable || undefined },
    status: {
      capacity,
      allocatable: capacity,
      nodeInfo: { kubeletVersion, kernelVersion, osImage: "Ubuntu 24.04 LTS", bootID: `${name}-first-boot` },
    },
  };
  return object(["v1", "Node"], name, body, options);
}

export const nodes = (...names: readonly string[]): Manifest[] => names.map((name) => node(name));

export const namespace = (name: string, labels?: Labels): Manifest =>
  object(["v1", "Namespace"], name, { metadata: { labels } });

export interface BudgetSpec extends Json {
  minAvailable?: IntOrPercent;
  maxUnavailable?: IntOrPercent;
  unhealthyPodEvictionPolicy?: "AlwaysAllow" | "IfHealthyBudget";
  /** Replaces the selector of the app; null leaves none. */
  selector?: Json | null;
}

export const budget = (app: string, spec: BudgetSpec, options: ObjectOptions & { name?: string } = {}): Manifest =>
  object(
    ["policy/v1", "PodDisruptionBudget"],
    options.name ?? app,
    { spec: { selector: { matchLabels: { app } }, ...spec } },
    { namespace: "default", ...options },
  );

export const service = (app: string, options?: ObjectOptions): Manifest =>
  object(
    ["v1", "Service"],
    app,
    { spec: { selector: { app }, ports: [{ port: 443 }] } },
    { namespace: "default", ...options },
  );

/** It comes into force once everything runs, so it may be lower than what is in use. */
export const quota = (name: string, hard: Record<string, string | number>, options?: ObjectOptions): Manifest =>
  object(
    ["v1", "ResourceQuota"],
    name,
    { spec: { hard: Object.fromEntries(Object.entries(hard).map(([resource, most]) => [resource, `${most}`])) } },
    { namespace: "default", ...options },
  );

export const priorityClass = (name: string, value: number, fields?: Json): Manifest =>
  object(["scheduling.k8s.io/v1", "PriorityClass"], name, { value, ...fields });

/** A fail-closed webhook behind the Service of `app`. `fields` are merged into its one entry. */
export function webhook(app: string, resources = ["pods"], fields: Json & { namespace?: string } = {}): Manifest {
  const { namespace = "default", ...rest } = fields;
  const entry = {
    name: `${app}.example.com`,
    clientConfig: { service: { namespace, name: app } },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources }],
    failurePolicy: "Fail",
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
    ...rest,
  };
  return object(["admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"], app, { webhooks: [entry] });
}

/** An admission policy that refuses to create the core resource when the CEL expression `allowed` is false. */
export const refusingPolicy = (name: string, resource: string, message: string, allowed: string): Manifest[] => [
  object(["admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"], name, {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: [resource] }],
      },
      validations: [{ expression: allowed, message }],
    },
  }),
  object(["admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding"], name, {
    spec: { policyName: name, validationActions: ["Deny"] },
  }),
];

export const evictionPolicy = (name: string, message: string, allowed = "false"): Manifest[] =>
  refusingPolicy(name, "pods/eviction", message, allowed);
