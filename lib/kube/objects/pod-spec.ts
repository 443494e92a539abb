import { z } from "zod";
import type { PodTemplate } from "@/lib/cluster/objects";
import { podSpec, type Container, type HostPort, type PodSpec, type PodSpecFields } from "@/lib/cluster/pod-spec";
import { annotations, integer, labels, optional, quantities, struct, text } from "./fields";
import { placement, toPlacement } from "./placement";
import { environmentFields, imageName, toReferences } from "./pod-needs";
import { podSecurityFields, securityContext, securityViolations } from "./pod-security";
import { toVolumes, volume, volumeMount } from "./pod-volumes";
import { shared, sharedAs, shareFields } from "./share";

const resources = struct({ requests: quantities, limits: quantities });
const named = z.array(z.object({ name: text }));

const container = struct({
  name: text,
  image: z.unknown().transform(imageName),
  imagePullPolicy: text,
  readinessProbe: struct({}),
  startupProbe: struct({}),
  lifecycle: struct({ preStop: struct({ sleep: struct({ seconds: z.number() }) }) }),
  ...environmentFields,
  securityContext,
  restartPolicy: text,
  restartPolicyRules: z.array(struct({ action: text })),
  resources,
  ports: z.array(struct({ containerPort: integer, hostPort: integer, hostIP: text, protocol: text })),
  volumeMounts: z.array(volumeMount),
});
type RawContainer = z.infer<typeof container>;

export const spec = placement.extend(podSecurityFields).extend(
  optional({
    nodeName: text,
    initContainers: z.array(container),
    containers: z.array(container),
    resources,
    overhead: quantities,
    volumes: z.array(volume),
    restartPolicy: text,
    workloadRef: struct({}),
    schedulingGroup: struct({}),
    priority: integer,
    priorityClassName: text,
    preemptionPolicy: text,
    schedulerName: text,
    schedulingGates: named,
    evictionResponders: named,
    resourceClaims: named,
    // The API takes any 64-bit number here, which is more than a safe integer.
    terminationGracePeriodSeconds: z.number(),
    activeDeadlineSeconds: z.number(),
  }),
);
type RawSpec = z.infer<typeof spec>;

export const template = struct({ metadata: struct({ labels, annotations }), spec });

const isSidecar = ({ restartPolicy }: RawContainer): boolean => restartPolicy === "Always";

const toContainer = ({ name, image, resources, ...raw }: RawContainer, role: Container["role"]): Container => ({
  name: name ?? "",
  image: (image?.startsWith("kube-apiserver") ? image : image?.replace(/:.*/, "")) ?? "",
  probed: Boolean(raw.readinessProbe ?? raw.startupProbe),
  hasPreStop: Boolean(raw.lifecycle?.preStop),
  role,
  requests: { ...resources?.limits, ...resources?.requests },
  limits: resources?.limits ?? {},
});

/** A pod-level limit stands in for the request only where no container requests that resource. */
function toPodLevel({ resources }: RawSpec, containers: Container[]): PodSpecFields["podLevel"] {
  const limits = resources?.limits ?? {};
  const unrequested = Object.entries(limits).filter(([name]) => !containers.some(({ requests }) => name in requests));
  return { requests: { ...Object.fromEntries(unrequested), ...resources?.requests }, limits };
}

function toHostPorts(containers: RawContainer[], hostNetwork: boolean): HostPort[] {
  const taken: HostPort[] = [];
  for (const { ports } of containers) {
    for (const { hostPort, containerPort, protocol, hostIP } of ports ?? []) {
      const port = hostPort || (hostNetwork && containerPort);
      if (port) taken.push({ port, protocol: protocol || "TCP", ip: hostIP || "0.0.0.0" });
    }
  }
  return taken;
}

function unmodelledFields(raw: RawSpec, containers: RawContainer[]): string[] {
  const resources = containers.flatMap(({ resources }) =>
    Object.keys({ ...resources?.requests, ...resources?.limits }),
  );
  const rules = containers.flatMap(({ restartPolicyRules }) => restartPolicyRules ?? []);
  const uses = {
    "a toleration with Gt or Lt": raw.tolerations?.some(({ operator }) => operator === "Gt" || operator === "Lt"),
    "gang scheduling": raw.workloadRef ?? raw.schedulingGroup,
    "a resource that is backed by DRA": resources.some((name) =>
      name.startsWith("deviceclass.resource.kubernetes.io/"),
    ),
    // The scheduler infers from these fields which features a node has to declare.
    "a feature that nodes declare":
      rules.some(({ action }) => action === "RestartAllContainers") || (raw.hostNetwork && raw.hostUsers === false),
  };
  return Object.entries(uses)
    .filter(([, used]) => used)
    .map(([field]) => field);
}

export function toPodSpec(raw: RawSpec): PodSpec {
  const init = raw.initContainers ?? [];
  const apps = raw.containers ?? [];
  const containers = [
    ...init.map((container) => toContainer(container, isSidecar(container) ? "sidecar" : "init")),
    ...apps.map((container) => toContainer(container, "app")),
  ];
  const fields: PodSpecFields = {
    containers,
    podLevel: toPodLevel(raw, containers),
    overhead: raw.overhead ?? {},
    hostPorts: toHostPorts([...init.filter(isSidecar), ...apps], raw.hostNetwork ?? false),
    references: toReferences([...init, ...apps], raw.volumes ?? []),
    localImages: [...init, ...apps].flatMap(
      ({ image, imagePullPolicy }) => (imagePullPolicy === "Never" && image) || [],
    ),
    preStopSeconds: Math.max(0, ...apps.map(({ lifecycle }) => lifecycle?.preStop?.sleep?.seconds ?? 0)),
    priority: raw.priority ?? 0,
    priorityClassName: raw.priorityClassName || undefined,
    neverPreempts: raw.preemptionPolicy === "Never",
    schedulerName: raw.schedulerName || "default-scheduler",
    schedulingGates: (raw.schedulingGates ?? []).map(({ name }) => name),
    evictionResponders: (raw.evictionResponders ?? []).map(({ name }) => name),
    usesDeviceClaims: Boolean(raw.resourceClaims?.length),
    gracePeriodSeconds: raw.terminationGracePeriodSeconds ?? 30,
    deadlineSeconds: raw.activeDeadlineSeconds ?? undefined,
    ends: raw.restartPolicy === "Never" || raw.restartPolicy === "OnFailure",
    securityViolations: securityViolations(raw, [...init, ...apps]),
    unmodelled: unmodelledFields(raw, [...init, ...apps]),
    ...toPlacement(raw),
    ...toVolumes(raw.volumes ?? [], [...init, ...apps]),
  };
  return sharedAs(JSON.stringify(fields), () => shareFields(podSpec(fields)));
}

export const toTemplate = (raw: z.infer<typeof template> | null | undefined): PodTemplate => ({
  labels: shared(raw?.metadata?.labels ?? {}),
  annotations: shared(raw?.metadata?.annotations ?? {}),
  spec: toPodSpec(raw?.spec ?? {}),
  nodeName: raw?.spec?.nodeName || undefined,
});
