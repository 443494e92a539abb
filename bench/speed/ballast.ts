/** What real objects carry and a drain does not need. It brings a pod to about 4 KB. */
import { nameHash } from "@/lib/sample/identity";
import type { Json, Manifest } from "@/lib/sample/manifest";

const probe = (path: string): Json => ({
  httpGet: { path, port: 8080, scheme: "HTTP" },
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
});

export const containerOf = (app: string): Json => ({
  args: [`--name=${app}`, "--listen=:8080", "--log-format=json"],
  ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
  env: Array.from({ length: 8 }, (_, index) => ({ name: `SETTING_${index}`, value: nameHash(`${app}${index}`, 20) })),
  livenessProbe: probe("/healthz"),
  readinessProbe: probe("/readyz"),
});

const DEFAULT_TOLERATIONS = ["not-ready", "unreachable"].map((key) => ({
  key: `node.kubernetes.io/${key}`,
  operator: "Exists" as const,
  effect: "NoExecute" as const,
  tolerationSeconds: 300,
}));

const ACCOUNT_SOURCES = [
  { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
  { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
  { downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] } },
];

const fieldsOf = (object: object): Json => Object.fromEntries(Object.keys(object).map((key) => [`f:${key}`, {}]));

/** The object with what admission and the API server add to a pod. */
export function asStored(object: Manifest): Manifest {
  const { kind, metadata, spec = {}, status = {} } = object;
  if (kind !== "Pod") return object;
  const account = `kube-api-access-${nameHash(metadata.name, 5)}`;
  const volumeMounts = [{ name: account, readOnly: true, mountPath: "/var/run/secrets/kubernetes.io/serviceaccount" }];
  const managedFields = Object.entries({ "kube-controller-manager": spec, kubelet: status }).map(([manager, part]) => ({
    manager,
    operation: "Update",
    apiVersion: "v1",
    time: metadata.creationTimestamp,
    fieldsType: "FieldsV1",
    fieldsV1: { [part === spec ? "f:spec" : "f:status"]: fieldsOf(part) },
  }));
  return {
    ...object,
    metadata: { ...metadata, managedFields },
    spec: {
      ...spec,
      containers: spec.containers?.map((container) => ({
        ...container,
        volumeMounts,
        terminationMessagePath: "/dev/termination-log",
        terminationMessagePolicy: "File",
        imagePullPolicy: "IfNotPresent",
      })),
      volumes: [{ name: account, projected: { sources: ACCOUNT_SOURCES, defaultMode: 420 } }],
      tolerations: spec.tolerations ?? DEFAULT_TOLERATIONS,
      restartPolicy: "Always",
      terminationGracePeriodSeconds: 30,
      dnsPolicy: "ClusterFirst",
      serviceAccountName: "default",
      securityContext: {},
      schedulerName: "default-scheduler",
      enableServiceLinks: true,
    },
    status: { ...status, qosClass: "Burstable" },
  };
}
