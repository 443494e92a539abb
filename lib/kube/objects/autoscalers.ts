import { z } from "zod";
import { InvalidYaml, parseYaml } from "@/lib/api/yaml";
import type { AutoscalerStatus } from "@/lib/cluster/objects";
import { toResources } from "@/lib/cluster/quantity";
import type { Requirement } from "@/lib/cluster/selector";
import { conditionOf, conditions, integer, labels, optional, quantities, struct, text, texts } from "./fields";
import { TAINT_EFFECTS } from "./placement";
import { resource } from "./resource";
import { operator } from "./selectors";

const STATUS_NAME = "cluster-autoscaler-status";

const statusSchema = struct({
  clusterWide: struct({ health: struct({ status: text }) }),
  nodeGroups: z.array(
    struct({
      name: text,
      health: struct({ status: text, cloudProviderTarget: integer, maxSize: integer }),
      scaleUp: struct({ status: text, backoffInfo: struct({ errorMessage: text }) }),
    }),
  ),
});
type Status = z.infer<typeof statusSchema>;

/** Before version 1.30 the status is text, with a paragraph for each group. */
function fromText(status: string): Status {
  const [clusterWide = "", ...groups] = status.split(/^ +Name: +/m);
  const word = (part: string, field: string): string | undefined => new RegExp(`\\b${field} *(\\w+)`).exec(part)?.[1];
  const number = (part: string, field: string): number | undefined => {
    const value = Number(word(part, `${field}=`));
    return Number.isInteger(value) ? value : undefined;
  };
  return {
    clusterWide: { health: { status: word(clusterWide, "Health:") } },
    nodeGroups: groups.map((part) => ({
      name: part.split("\n", 1).join().trim(),
      health: {
        status: word(part, "Health:"),
        cloudProviderTarget: number(part, "cloudProviderTarget"),
        maxSize: number(part, "maxSize"),
      },
      scaleUp: { status: word(part, "ScaleUp:") },
    })),
  };
}

/** A status that cannot be read names no group, and so still shows that there is an autoscaler. */
function parseStatus(status: string): Status {
  if (/^(Cluster-wide|NodeGroups):/m.test(status)) return fromText(status);
  try {
    return statusSchema.safeParse(parseYaml(status, "objects")[0]).data ?? {};
  } catch (error) {
    if (error instanceof InvalidYaml) return {};
    throw error;
  }
}

function groupsOf({ clusterWide, nodeGroups }: Status): AutoscalerStatus["groups"] {
  return (nodeGroups ?? []).map(({ name, health, scaleUp }) => {
    const error = scaleUp?.backoffInfo?.errorMessage;
    const halts = [
      clusterWide?.health?.status === "Unhealthy" && "does not grow while too many of the cluster's nodes are unready",
      health?.status === "Unhealthy" && "does not grow while too many of its nodes are unready",
      scaleUp?.status === "Backoff" && `is backing off after it failed to grow${error ? ` (${error})` : ""}`,
    ];
    return {
      name: name ?? "",
      size: health?.cloudProviderTarget ?? undefined,
      max: health?.maxSize ?? undefined,
      halted: halts.find((halt) => halt !== false),
    };
  });
}

const TEN_MINUTES_MS = 600_000;

/** Rounded down, so that the object does not differ with every stamp. */
function timeIn(status: string): number | undefined {
  const [, day, time, zone] =
    /^(?:time: ["']?|Cluster-autoscaler status at )(\S+) ([\d:]+)\S* ([+-]\d{4})/m.exec(status) ?? [];
  return Math.floor(Date.parse(`${day}T${time}${zone}`) / TEN_MINUTES_MS) * TEN_MINUTES_MS || undefined;
}

export const autoscalerStatus = resource({
  kind: "ConfigMap",
  apiVersion: "v1",
  plural: "configmaps",
  scope: "namespace",
  only: { namespace: "kube-system", name: STATUS_NAME, fieldSelector: `metadata.name=${STATUS_NAME}` },
  shape: optional({ data: struct({ status: text }) }),
  model: ({ data }) => ({ groups: groupsOf(parseStatus(data?.status ?? "")), writtenAt: timeIn(data?.status ?? "") }),
});

const requirement = z.object({ key: text, operator: operator.or(z.enum(["Gte", "Lte"])), values: texts.nullish() });

/** Karpenter has inclusive comparisons too, on whole numbers. */
function toRequirement({ key, operator, values }: z.infer<typeof requirement>): Requirement {
  if (operator === "Gte") return { key, operator: "Gt", values: [`${Number(values?.[0]) - 1}`] };
  if (operator === "Lte") return { key, operator: "Lt", values: [`${Number(values?.[0]) + 1}`] };
  return { key, operator, values: values ?? [] };
}

export const nodePools = resource({
  kind: "NodePool",
  apiVersion: "karpenter.sh/v1",
  plural: "nodepools",
  scope: "cluster",
  shape: optional({
    spec: struct({
      template: struct({
        metadata: struct({ labels }),
        spec: struct({
          requirements: z.array(requirement),
          taints: z.array(z.object({ key: text, value: text.optional(), effect: z.enum(TAINT_EFFECTS) })),
        }),
      }),
      limits: quantities,
      weight: integer,
      replicas: integer,
    }),
    status: struct({ resources: quantities, conditions }),
  }),
  model({ metadata, spec, status }) {
    const halts = [
      Boolean(metadata.deletionTimestamp) && "is being deleted",
      typeof spec?.replicas === "number" && "has a fixed number of nodes",
      conditionOf(status?.conditions, "Ready")?.status === "False" && "is not Ready",
    ];
    return {
      requirements: (spec?.template?.spec?.requirements ?? []).map(toRequirement),
      nodeLabels: spec?.template?.metadata?.labels ?? {},
      taints: (spec?.template?.spec?.taints ?? []).map(({ key, value = "", effect }) => ({ key, value, effect })),
      limits: toResources(spec?.limits ?? {}),
      used: toResources(status?.resources ?? {}),
      weight: spec?.weight ?? 0,
      halted: halts.find((halt) => halt !== false),
    };
  },
});
