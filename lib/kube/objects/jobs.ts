import { z } from "zod";
import type { FailureRule } from "@/lib/cluster/objects";
import {
  conditionOf,
  conditions,
  conditionStatus,
  flag,
  integer,
  optional,
  struct,
  text,
  timeOf,
  timestamp,
} from "./fields";
import { template, toTemplate } from "./pod-spec";
import { resource } from "./resource";

const failureRule = z.object({
  action: z.enum(["FailJob", "FailIndex", "Ignore", "Count"]),
  ...optional({
    onExitCodes: z.object({ operator: z.enum(["In", "NotIn"]), values: z.array(integer) }),
    onPodConditions: z.array(z.object({ type: text, status: conditionStatus.nullish() })),
  }),
});

const toFailureRule = ({ action, onExitCodes, onPodConditions }: z.infer<typeof failureRule>): FailureRule => ({
  action,
  onExitCodes: onExitCodes ?? undefined,
  onPodConditions: onPodConditions?.map(({ type, status }) => ({ type, status: status || "True" })),
});

const NO_BACKOFF_LIMIT = 2 ** 31 - 1;

export const jobs = resource({
  kind: "Job",
  apiVersion: "batch/v1",
  plural: "jobs",
  scope: "namespace",
  shape: optional({
    spec: struct({
      template,
      parallelism: integer,
      completions: integer,
      backoffLimit: integer,
      backoffLimitPerIndex: integer,
      podFailurePolicy: struct({ rules: z.array(failureRule) }),
      podReplacementPolicy: text,
      suspend: flag,
      activeDeadlineSeconds: z.number(),
    }),
    status: struct({ failed: integer, succeeded: integer, startTime: timestamp, conditions }),
  }),
  model({ metadata, spec, status }) {
    const backoffLimitPerIndex = spec?.backoffLimitPerIndex ?? undefined;
    const [startedAt, seconds] = [timeOf(status?.startTime), spec?.activeDeadlineSeconds];
    return {
      deadlineAt: startedAt && seconds ? startedAt + seconds * 1000 : undefined,
      generation: metadata.generation ?? 1,
      template: toTemplate(spec?.template),
      parallelism: spec?.parallelism ?? 1,
      completions: spec?.completions ?? (typeof spec?.parallelism === "number" ? undefined : 1),
      backoffLimit: spec?.backoffLimit ?? (backoffLimitPerIndex === undefined ? 6 : NO_BACKOFF_LIMIT),
      backoffLimitPerIndex,
      failureRules: (spec?.podFailurePolicy?.rules ?? []).map(toFailureRule),
      waitsForTermination: spec?.podReplacementPolicy === "Failed" || Boolean(spec?.podFailurePolicy),
      suspended: spec?.suspend ?? false,
      failed: status?.failed ?? 0,
      succeeded: status?.succeeded ?? 0,
      result: (["Complete", "Failed"] as const).find(
        (type) => conditionOf(status?.conditions, type)?.status === "True",
      ),
    };
  },
});
