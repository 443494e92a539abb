import type { Json, Manifest } from "@/lib/kube/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { object } from "@/test/builders";

const RBAC = "rbac.authorization.k8s.io/v1";

export const RULES = {
  read: { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["list"] },
  cordon: { apiGroups: [""], resources: ["nodes"], verbs: ["patch"] },
  evict: { apiGroups: [""], resources: ["pods/eviction"], verbs: ["create"] },
  delete: { apiGroups: [""], resources: ["pods"], verbs: ["delete"] },
  surge: { apiGroups: ["apps"], resources: ["deployments"], verbs: ["patch"] },
} satisfies Record<string, Json>;

/** Gives a user or a group one right, in one namespace or in all. Deleting the returned binding takes it away. */
export async function grant(
  { api }: Sandbox,
  subject: { kind: "User" | "Group"; name: string },
  right: keyof typeof RULES,
  namespace?: string,
): Promise<Manifest> {
  await api.apply(object([RBAC, "ClusterRole"], `may-${right}`, { rules: [RULES[right]] }));
  const body = { roleRef: { kind: "ClusterRole", name: `may-${right}` }, subjects: [subject] };
  const kind = namespace ? "RoleBinding" : "ClusterRoleBinding";
  return api.create(object([RBAC, kind], crypto.randomUUID(), body, { namespace }));
}

export async function tokenOf({ api }: Sandbox, namespace: string, account: string): Promise<string> {
  const request = object(["authentication.k8s.io/v1", "TokenRequest"], account, { spec: {} });
  const { status } = await api.create(request, `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`);
  return String(status?.token);
}

/** Makes a service account with these rights, and returns its token. */
export async function script(sandbox: Sandbox, name: string, ...rights: (keyof typeof RULES)[]): Promise<string> {
  await sandbox.api.apply(object(["v1", "ServiceAccount"], name, {}, { namespace: "default" }));
  for (const right of rights)
    await grant(sandbox, { kind: "User", name: `system:serviceaccount:default:${name}` }, right);
  return tokenOf(sandbox, "default", name);
}
