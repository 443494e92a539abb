import { listed } from "@/lib/api/common";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { distinct } from "@/lib/api/group";
import type { Simulation } from "../simulate/simulation";
import { roughDuration } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** A webhook that fails closed and has no backend makes the API server refuse what it covers, across the cluster. */
export const webhookDown = ({ state, serviceOutages }: Simulation): RuleFinding[] =>
  serviceOutages.flatMap(({ service, backends, after, outageMs }): RuleFinding[] => {
    const served = backends[0] ? webhooksServedBy(state, backends[0].pod) : [];
    const webhooks = served.filter((webhook) => webhook.failsClosed && webhook.service === service.key);
    if (webhooks.length === 0) return [];
    const covered = webhooks.some(({ intercepts }) => intercepts.includes("pods")) ? ", new pods included," : "";
    return [
      {
        code: "webhook-down",
        severity: "risk",
        cause: service.key,
        subject: service.name,
        title: `Admission webhook ${listed(distinct(webhooks.map(({ name }) => name)))} will have no backend.`,
        detail: `It fails closed, so the API server refuses all that it covers${covered} ${after > 0 ? `for ${roughDuration(outageMs)}` : "from then on"}.`,
        remedy: `Run a second backend of Service ${service.key} on another node first.`,
        about: backends,
      },
    ];
  });
