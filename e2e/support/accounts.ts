import type { Json, Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { object } from "@/test/builders";

const RBAC = "rbac.authorization.k8s.io/v1";

const RULES = {
  read: { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["list"] },
  cordon: { apiGroups: [""], resources: ["nodes"], verbs: ["patch"] },
  evict: { apiGroups: [""], resources: ["pods/eviction"], verbs: ["create"] },
  delete: { apiGroups: [""], resources: ["pods"], verbs: ["delete"] },
  surge: { apiGroups: ["apps"], resources: ["deployments"], verbs: ["patch"] },
} satisfies Record<string, Json>;

type Right = keyof typeof RULES;

interface Grantee {
  kind: "User" | "Group";
  name: string;
}

/** The API server's authorizer follows changes of roles by a watch, and so a little late. */
export async function untilAllowed({ api }: Sandbox, who: Grantee, right: Right, namespace?: string): Promise<void> {
  const { apiGroups, resources, verbs } = RULES[right];
  const [resource, subresource] = resources[0]!.split("/");
  const spec = {
    ...(who.kind === "User" ? { user: who.name } : { groups: [who.name] }),
    resourceAttributes: { group: apiGroups[0], resource, subresource, verb: verbs[0], namespace },
  };
  const review = object(["authorization.k8s.io/v1", "SubjectAccessReview"], "", { spec });
  await until(`${who.name} to ${right}`, async () => (await api.create(review)).status?.allowed);
}

/** Gives a user or a group one right, in one namespace or in all. Deleting the returned binding takes it away. */
export async function grant(sandbox: Sandbox, subject: Grantee, right: Right, namespace?: string): Promise<Manifest> {
  const { api } = sandbox;
  await api.apply(object([RBAC, "ClusterRole"], `may-${right}`, { rules: [RULES[right]] }));
  const body = { roleRef: { kind: "ClusterRole", name: `may-${right}` }, subjects: [subject] };
  const kind = namespace ? "RoleBinding" : "ClusterRoleBinding";
  const binding = await api.create(object([RBAC, kind], crypto.randomUUID(), body, { namespace }));
  await untilAllowed(sandbox, subject, right, namespace);
  return binding;
}

export async function tokenOf({ api }: Pick<Sandbox, "api">, namespace: string, account: string): Promise<string> {
  const request = object(["authentication.k8s.io/v1", "TokenRequest"], account, { spec: {} });
  const { status } = await api.create(request, `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`);
  return String(status?.token);
}

/** Makes a service account with these rights, and returns its token. */
export async function script(sandbox: Sandbox, name: string, ...rights: Right[]): Promise<string> {
  await sandbox.api.apply(object(["v1", "ServiceAccount"], name, {}, { namespace: "default" }));
  for (const right of rights)
    await grant(sandbox, { kind: "User", name: `system:serviceaccount:default:${name}` }, right);
  return tokenOf(sandbox, "default", name);
}
