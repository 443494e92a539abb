import { listed } from "@/lib/api/common";
import type { Service } from "@/lib/cluster/objects";
import { isServing, podsMatching, selecting } from "@/lib/cluster/pods";
import { matches } from "@/lib/cluster/selector";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { workloadOf } from "@/lib/cluster/workloads";
import { distinct, groupBy, groups } from "../group";
import { goesDown, readinessOf, type Readiness } from "../readiness";
import type { Trial } from "../trial";
import type { Draft } from "./draft";
import { about as roughly, agreeing } from "./words";

interface Silence extends Pick<Draft, "about"> {
  service: Service;
  readiness: Readiness;
}

/** The Services that have endpoints now, and none at some time. */
function silences({ state, shifts }: Trial): Silence[] {
  const local = groupBy(shifts, ({ pod }) => pod.namespace);
  const services = distinct(shifts.flatMap(({ pod, by }) => (by < 0 ? selecting(state, "Service", pod) : [])));
  return services.flatMap((service) => {
    const backends = podsMatching(state, service.namespace, service.selector).filter(isServing);
    const own = local.get(service.namespace)?.filter(({ pod }) => matches(service.selector, pod.labels)) ?? [];
    const readiness = readinessOf(backends, own);
    if (!goesDown(readiness)) return [];
    return [{ service, readiness, about: backends.map((pod) => ({ pod, workload: workloadOf(state, pod) })) }];
  });
}

/** A webhook that fails closed and has no backend makes the API server refuse what it covers, across the cluster. */
function webhookDown({ state }: Trial, { service, readiness, about }: Silence): Draft[] {
  const served = about[0] ? webhooksServedBy(state, about[0].pod) : [];
  const webhooks = served.filter((webhook) => webhook.failsClosed && webhook.service === service.key);
  if (webhooks.length === 0) return [];
  const names = distinct(webhooks.map(({ name }) => name));
  const covered = webhooks.some(({ intercepts }) => intercepts.includes("pods"))
    ? "new pods, and whatever else"
    : "whatever";
  return [
    {
      code: "webhook-down",
      severity: "risk",
      cause: service.key,
      subject: service.name,
      title: `Admission webhook ${listed(names)} will have no backend.`,
      detail: `It fails closed, so the API server refuses ${covered} it covers ${readiness.after > 0 ? `for ${roughly(readiness.outageMs)}` : "from then on"}.`,
      remedy: `Run a second backend of Service ${service.key} on another node first.`,
      about,
    },
  ];
}

export function endpoints(trial: Trial): Draft[] {
  const silent = silences(trial);
  return [
    ...silent.flatMap((silence) => webhookDown(trial, silence)),
    ...groups(silent, ({ readiness }) => `${readiness.after > 0}`).map((group): Draft => {
      const names = group.map(({ service }) => service.key).sort();
      const lasting = group[0].readiness.after === 0;
      return {
        code: "service-without-endpoints",
        severity: "info",
        cause: lasting ? "lasting" : "passing",
        title: `${agreeing(names, "Service", "Services")} ${listed(names, 8)} will have no endpoint${lasting ? "" : " for a while"}.`,
        detail: "Connections fail until a pod behind it is Ready again.",
        remedy: "Tell those who call it.",
        about: group.flatMap(({ about }) => about),
      };
    }),
  ];
}
