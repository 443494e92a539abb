import { listed } from "@/lib/api/common";
import { backendsOf } from "@/lib/cluster/webhooks";
import { workloadOf } from "@/lib/cluster/workloads";
import { groups } from "@/lib/api/group";
import type { Simulation } from "../simulate/simulation";
import type { RuleFinding } from "./rule-finding";

/** The backend waits for the uncordon, and the uncordon for the backend. Only a roll has to uncordon. */
export const uncordonRefused = ({ state, options, lockedOut }: Simulation): RuleFinding[] =>
  groups(lockedOut, ({ webhook }) => webhook.name).map((group) => {
    const [{ webhook }] = group;
    const nodes = listed(group.map(({ node }) => node));
    return {
      code: "uncordon-refused",
      severity: options.roll ? "blocker" : "risk",
      cause: webhook.name,
      subject: nodes,
      title: `${nodes} could not be uncordoned.`,
      detail: `Webhook ${webhook.name} has to admit every change to a node and fails closed, and the drain leaves it no backend.`,
      remedy: `Run a backend of Service ${webhook.service} on another node first, or set the webhook's failurePolicy to Ignore.`,
      about: backendsOf(state, webhook).map((pod) => ({ pod, workload: workloadOf(state, pod) })),
    };
  });
