/** What a pod needs in order to start, by name only. */
import { z } from "zod";
import { distinct } from "@/lib/api/group";
import type { Reference } from "@/lib/cluster/pod-spec";
import { flag, optional, struct, text, timeOf, timestamp } from "./fields";
import { resource } from "./resource";

const reference = struct({ name: text, optional: flag });
const source = struct({ configMap: reference, secret: reference });
const variable = struct({ valueFrom: struct({ configMapKeyRef: reference, secretKeyRef: reference }) });

export const environmentFields = {
  env: z
    .array(variable)
    .transform((all) => all.filter(({ valueFrom }) => valueFrom?.configMapKeyRef ?? valueFrom?.secretKeyRef)),
  envFrom: z.array(struct({ configMapRef: reference, secretRef: reference })),
};

export const mountedSources = {
  configMap: reference,
  secret: struct({ secretName: text, optional: flag }),
  projected: struct({ sources: z.array(source) }),
};

type Having<Shape extends z.ZodRawShape> = z.infer<ReturnType<typeof struct<Shape>>>;

/** Kubernetes puts these into every namespace, and back when they are deleted. */
const PUBLISHED = ["kube-root-ca.crt", "openshift-service-ca.crt"];

/** The ConfigMaps and Secrets that are not marked optional. */
export function toReferences(
  containers: readonly Having<typeof environmentFields>[],
  volumes: readonly Having<typeof mountedSources>[],
): Reference[] {
  const sources: z.infer<typeof source>[] = [
    ...containers.flatMap(({ env, envFrom }) => [
      ...(env ?? []).map(({ valueFrom }) => ({
        configMap: valueFrom?.configMapKeyRef,
        secret: valueFrom?.secretKeyRef,
      })),
      ...(envFrom ?? []).map(({ configMapRef, secretRef }) => ({ configMap: configMapRef, secret: secretRef })),
    ]),
    ...volumes.flatMap(({ configMap, secret, projected }) => [
      { configMap, secret: secret && { name: secret.secretName, optional: secret.optional } },
      ...(projected?.sources ?? []),
    ]),
  ];
  const required = (kind: string, one: z.infer<typeof reference> | null | undefined): Reference[] =>
    one?.name && !one.optional && !PUBLISHED.includes(one.name) ? [`${kind} ${one.name}` as Reference] : [];
  return distinct(
    sources.flatMap(({ configMap, secret }) => [...required("ConfigMap", configMap), ...required("Secret", secret)]),
  );
}

/** An image without its registry, team or digest, such as `etcd:v3.5`. */
export function imageName(image: unknown): string {
  const name = (typeof image === "string" ? image : "").replace(/@.*/, "").replace(/.*\//, "");
  return name.includes(":") || name === "" ? name : `${name}:latest`;
}

const NOT_FOUND = /\b(configmap|secret)s? "([^"]+)" not found/;

/** A kubelet keeps remounting the volumes of a pod that runs, so it notices when their source has been deleted. */
export const mountFailures = resource({
  kind: "MountFailure",
  servedAs: "Event",
  apiVersion: "v1",
  plural: "events",
  scope: "namespace",
  only: { reason: "FailedMount", fieldSelector: "reason=FailedMount" },
  shape: optional({
    reason: text,
    involvedObject: struct({ name: text }),
    message: text.transform((message) => NOT_FOUND.exec(message)?.[0] ?? ""),
    lastTimestamp: timestamp,
  }),
  model({ involvedObject, message, lastTimestamp }) {
    const [, kind, name] = NOT_FOUND.exec(message ?? "") ?? [];
    const missing = name && (`${kind === "secret" ? "Secret" : "ConfigMap"} ${name}` as const);
    return { pod: involvedObject?.name ?? "", missing: missing || undefined, at: timeOf(lastTimestamp) ?? 0 };
  },
});
