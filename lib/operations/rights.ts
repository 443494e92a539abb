import { hostname } from "node:os";
import { SluiceError } from "@/lib/api/errors";
import type { Options } from "@/lib/api/options";
import type { PreviewPod } from "@/lib/api/preview";
import { memo } from "@/lib/cluster/memo";
import type { Connection } from "@/lib/kube/connection";
import { isDeletedAccount } from "@/lib/kube/identities";
import { groupOf, RESOURCES } from "@/lib/kube/objects/resources";
import { isAllowed, whoAmI, type Access, type Subject } from "@/lib/kube/reviews";
import type { Scope } from "./caller";
import type { Settings } from "./sluice";

/** How long a person's right to read is remembered. A right to change is asked about every time. */
const READ_MS = 10_000;

export const RIGHTS = {
  patchNode: (name?: string): Access => ({ verb: "patch", group: "", resource: "nodes", name }),
  evict: (namespace?: string): Access => ({
    verb: "create",
    group: "",
    resource: "pods",
    subresource: "eviction",
    namespace,
  }),
  delete: (namespace?: string): Access => ({ verb: "delete", group: "", resource: "pods", namespace }),
  surge: (namespace?: string): Access => ({ verb: "patch", group: "apps", resource: "deployments", namespace }),
};

/** To make a Job from the CronJob `from`, as `kubectl create job --from` would. */
export function jobRights(from: string): Access[] {
  const [namespace, name] = from.split("/");
  return [
    { verb: "create", group: "batch", resource: "jobs", namespace },
    { verb: "get", group: "batch", resource: "cronjobs", namespace, name },
  ];
}

/** The cache sees every namespace, so reading through Sluice takes the right to do the same. */
const READING: Access[] = ["nodes", "pods"].map((resource) => ({ verb: "list", group: "", resource }));

function refusal(
  who: string,
  { verb, resource, subresource, namespace, name }: Access,
  wayOut = "ask a cluster administrator for that right",
): string {
  const what = [subresource ? `${resource}/${subresource}` : resource, name].filter(Boolean).join(" ");
  const scope = namespace ? ` in namespace ${namespace}` : resource === "nodes" ? "" : " in every namespace";
  return `${who} may not ${verb} ${what}${scope}: ${wayOut}.`;
}

const CHART_VALUES: Record<string, string> = {
  "patch deployments": "rbac.surge=true",
  "delete pods": "rbac.budgetBypass=true",
  "create jobs": "jobs.namespace",
};

/** For a right that Sluice's own credentials lack. In a pod, the chart may have a value that gives it. */
export async function ownRefusal(connection: Connection, access: Access, { ownPod }: Settings): Promise<string> {
  const who = (await ownName(connection)) ?? "Sluice";
  const value =
    (ownPod || who.startsWith("system:serviceaccount:")) && CHART_VALUES[`${access.verb} ${access.resource}`];
  return refusal(who, access, value ? `give it that right, which under Sluice's chart is ${value}` : undefined);
}

async function firstDenied(
  connection: Connection,
  needs: readonly Access[],
  subject?: Subject,
): Promise<Access | undefined> {
  const distinct = [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()];
  const answers = await Promise.all(distinct.map((need) => isAllowed(connection, need, subject)));
  return distinct.find((_, index) => !answers[index]);
}

/** Why the caller may not make these changes, or null. `own` are asked of Sluice's own credentials too. */
export async function denial(
  { sluice, caller, context }: Scope,
  needs: readonly Access[],
  own: readonly Access[] = [],
): Promise<string | null> {
  if (sluice.settings.readOnly) return "Sluice was started with --read-only, so it changes nothing.";
  const connection = sluice.connection(context);
  if (!connection) return null;
  if (caller.kind === "person") {
    const { subject } = caller;
    const [missing, deleted] = await Promise.all([
      firstDenied(connection, needs, subject),
      isDeletedAccount(connection, subject),
    ]);
    if (deleted) return `${subject.name} has been deleted, so nothing more is done on its rights.`;
    if (missing) return refusal(subject.name, missing);
  }
  const missing = await firstDenied(connection, own);
  return missing ? ownRefusal(connection, missing, sluice.settings) : null;
}

export async function authorize(scope: Scope, needs: readonly Access[], own?: readonly Access[]): Promise<void> {
  const reason = await denial(scope, needs, own);
  if (reason) throw new SluiceError("forbidden", reason);
}

const readers = memo<Connection, Map<string, number>>(() => new Map());

export async function authorizeReading({ sluice, caller, context }: Scope): Promise<void> {
  const connection = sluice.connection(context);
  if (!connection || caller.kind === "owner") return;
  const allowedUntil = readers(connection);
  const who = JSON.stringify(caller.subject);
  if ((allowedUntil.get(who) ?? 0) > Date.now()) return;
  const missing = await firstDenied(connection, READING, caller.subject);
  if (missing) throw new SluiceError("forbidden", refusal(caller.subject.name, missing));
  for (const [other, until] of allowedUntil) if (until <= Date.now()) allowedUntil.delete(other);
  allowedUntil.set(who, Date.now() + READ_MS);
}

/** A snapshot holds whole lists, so it takes the right to list each kind. Of events it holds only names that the pods have too. */
export async function authorizeSnapshot({ sluice, caller, context }: Scope): Promise<void> {
  const connection = sluice.connection(context);
  if (!connection || caller.kind === "owner") return;
  const needs = RESOURCES.filter(({ kind }) => kind !== "MountFailure").map(({ apiVersion, plural, only }) => ({
    verb: "list",
    namespace: only?.namespace,
    name: only?.name,
    group: groupOf(apiVersion),
    resource: plural,
  }));
  const missing = await firstDenied(connection, needs, caller.subject);
  if (missing) throw new SluiceError("forbidden", refusal(caller.subject.name, missing));
}

/** Everything that draining these pods takes. What goes beyond evicting is asked of Sluice's own credentials too. */
export async function authorizeDrain(
  scope: Scope,
  nodes: readonly string[],
  pods: readonly PreviewPod[],
  options: Options,
): Promise<void> {
  const taken = pods.filter(({ outcome }) => outcome !== "stays");
  const removals = taken.map(({ namespace }) => (options.disableEviction ? RIGHTS.delete : RIGHTS.evict)(namespace));
  const surges = taken.filter(({ surge }) => surge).map(({ namespace }) => RIGHTS.surge(namespace));
  const jobs = options.jobFrom ? jobRights(options.jobFrom) : [];
  const needs = [...nodes.map((node) => RIGHTS.patchNode(node)), ...removals, ...surges, ...jobs];
  await authorize(scope, needs, [...(options.disableEviction ? removals : []), ...surges, ...jobs]);
}

const names = new WeakMap<Connection, string>();

async function ownName(connection: Connection): Promise<string | undefined> {
  const name = names.get(connection) ?? (await whoAmI(connection));
  if (name) names.set(connection, name);
  return name;
}

/** For the history and the node's claim. Kubeconfig users are often shared, so the local login is named too. */
export async function nameOf({ sluice, caller, context }: Scope): Promise<string> {
  if (caller.kind === "person") return caller.subject.name;
  const connection = sluice.connection(context);
  if (!connection) return "rehearsal";
  const local = [process.env.USER ?? process.env.USERNAME, hostname()].filter(Boolean).join("@");
  const user = await ownName(connection);
  return user ? `${user} (${local})` : local;
}
