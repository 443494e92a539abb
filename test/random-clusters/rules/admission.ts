/** Rules that came into force after the pods had started. Each app has a namespace of its own. */
import { merged, type Json, type Manifest } from "@/lib/sample/manifest";
import { script } from "@/lib/sample/script";
import { namespace, object, refusingPolicy } from "../../builders";
import type { Rule } from "../cluster-builder";

const later = (manifest: Manifest, patch: Json): Manifest =>
  merged(manifest, { metadata: { annotations: script({ later: JSON.stringify(patch) }) } });

const podSecurity: Rule = (builder, app, crosses) => {
  const privileged = { securityContext: { privileged: true } };
  const refused = [
    ["enforce", "baseline", privileged],
    ["enforce", "restricted", {}],
  ] as const;
  const admitted = [
    ["enforce", "baseline", {}],
    ["warn", "restricted", privileged],
  ] as const;
  const [mode, level, container] = builder.dice.pick<readonly [string, string, Json]>(crosses ? refused : admitted);
  builder.add(later(namespace(app), { metadata: { labels: { [`pod-security.kubernetes.io/${mode}`]: level } } }));
  builder.app(app, builder.usual(), { namespace: app, container });
};

/** It refuses the replacement, or gives it a request that no node can meet. */
const limitRange: Rule = (builder, app, crosses) => {
  const limit = builder.dice.pick([
    { min: { cpu: crosses ? "201m" : "200m" } },
    { max: { cpu: crosses ? "199m" : "200m" } },
    { defaultRequest: { "ephemeral-storage": crosses ? "1Ti" : "1Ki" } },
  ]);
  const tightened = { spec: { limits: [{ type: "Container", ...limit }] } };
  builder.add(object(["v1", "LimitRange"], app, { spec: { limits: [] } }, { namespace: app, later: tightened }));
  builder.app(app, builder.usual(), { namespace: app, cpu: "200m" });
};

function policyOn(operation: string, app: string, allowed: string): Manifest[] {
  const [policy, binding] = refusingPolicy(app, "pods", "not yet", "true") as [Manifest, Manifest];
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: [operation], resources: ["pods"] }];
  const validations = [{ expression: `request.namespace != "${app}" || ${allowed}`, message: "against the policy" }];
  return [later(merged(policy, { spec: { matchConstraints: { resourceRules } } }), { spec: { validations } }), binding];
}

const creationPolicy: Rule = (builder, app, crosses) => {
  const registry = crosses ? "registry.example.com/" : "example.invalid/";
  builder.add(policyOn("CREATE", app, `object.spec.containers.all(c, c.image.startsWith("${registry}"))`));
  builder.app(app, builder.usual(), { namespace: app });
};

/** The eviction passes, and the kubelet's last delete does not. */
const deletionPolicy: Rule = (builder, app, crosses) => {
  builder.add(policyOn("DELETE", app, `!("protected" in oldObject.metadata.labels)`));
  builder.app(app, builder.usual(), { namespace: app, labels: crosses ? { protected: "true" } : {} });
};

export const ADMISSION_RULES = { podSecurity, limitRange, creationPolicy, deletionPolicy };
