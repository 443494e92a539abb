/** The Pod Security Standards, for previews that cannot ask the API server. */
import { z } from "zod";
import type { SecurityViolation } from "@/lib/cluster/pod-spec";
import { flag, optional, struct, text, texts } from "./fields";

export const securityContext = struct({
  privileged: flag,
  allowPrivilegeEscalation: flag,
  runAsNonRoot: flag,
  runAsUser: z.number(),
  procMount: text,
  capabilities: struct({ add: texts, drop: texts }),
  seccompProfile: struct({ type: text }),
  appArmorProfile: struct({ type: text }),
  windowsOptions: struct({ hostProcess: flag }),
});
type Context = z.infer<typeof securityContext>;

export const podSecurityFields = optional({
  securityContext,
  hostNetwork: flag,
  hostPID: flag,
  hostIPC: flag,
  hostUsers: flag,
  os: struct({ name: text }),
});

type Spec = z.infer<z.ZodObject<typeof podSecurityFields>> & { volumes?: Record<string, unknown>[] | null };

interface Container {
  image?: string | null;
  securityContext?: Context | null;
  ports?: { hostPort?: number | null }[] | null;
}

const BASELINE_CAPABILITIES = [
  ...["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"],
  ...["SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"],
];
const RESTRICTED_VOLUMES = ["awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd", "nfs"];

export function securityViolations(spec: Spec, containers: Container[]): SecurityViolation[] {
  // The first snapshots kept neither, and what they dropped must not read as a setting that is missing.
  if (!spec.securityContext && containers.every(({ image }) => image === undefined)) return [];
  const pod = spec.securityContext ?? {};
  const each = containers.map((container) => container.securityContext ?? {});
  const any = (fails: (context: Context) => unknown): boolean => [pod, ...each].some(fails);
  const added = each.flatMap(({ capabilities }) => capabilities?.add ?? []);
  const hasVolume = (type: string): boolean => !!spec.volumes?.some((volume) => volume[type]);
  const isLinux = spec.os?.name !== "windows";
  // In a user namespace, root and an unmasked /proc are not the node's.
  const sharesUsers = spec.hostUsers !== false;
  const checks: [string, SecurityViolation["level"], number, unknown][] = [
    ["host namespaces", "baseline", 0, spec.hostNetwork || spec.hostPID || spec.hostIPC],
    ["privileged", "baseline", 0, any((context) => context.privileged || context.windowsOptions?.hostProcess)],
    ["non-default capabilities", "baseline", 0, added.some((name) => !BASELINE_CAPABILITIES.includes(name))],
    ["hostPath volumes", "baseline", 0, hasVolume("hostPath")],
    ["hostPort", "baseline", 0, containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort))],
    ["procMount", "baseline", 0, sharesUsers && any(({ procMount }) => procMount && procMount !== "Default")],
    ["appArmorProfile", "baseline", 0, any(({ appArmorProfile }) => appArmorProfile?.type === "Unconfined")],
    ["unconfined seccomp", "baseline", 19, any(({ seccompProfile }) => seccompProfile?.type === "Unconfined")],
    ["volume types", "restricted", 0, RESTRICTED_VOLUMES.some(hasVolume)],
    [
      "allowPrivilegeEscalation",
      "restricted",
      8,
      isLinux && each.some((one) => one.allowPrivilegeEscalation !== false),
    ],
    ["runAsNonRoot", "restricted", 0, sharesUsers && each.some((one) => !(one.runAsNonRoot ?? pod.runAsNonRoot))],
    ["runAsUser", "restricted", 23, sharesUsers && any(({ runAsUser }) => runAsUser === 0)],
    ["seccompProfile", "restricted", 19, isLinux && each.some((one) => !(one.seccompProfile ?? pod.seccompProfile))],
    [
      "unrestricted capabilities",
      "restricted",
      22,
      isLinux &&
        (each.some(({ capabilities }) => !capabilities?.drop?.includes("ALL")) ||
          added.some((name) => name !== "NET_BIND_SERVICE")),
    ],
  ];
  return checks.filter(([, , , fails]) => fails).map(([check, level, since]) => ({ check, level, since }));
}
