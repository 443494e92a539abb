import { listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { followsWorkload, isServedByDaemons } from "../invariants/serving";
import type { Prediction } from "../outcomes/prediction";
import { agreeing, nodesNamed, roughDuration, withoutOption } from "./phrases";
import type { Rule } from "./rule";

/** A Service that loses its last endpoint: that of a webhook, of daemons, or of a part of a workload. */
export const serviceDown: Rule = (breaches, { how }) =>
  groups([...breaches.of("webhook-down"), ...breaches.of("no-endpoint")], ({ service }) => service.key).map(
    (explains) => {
      const [first] = explains;
      const { service, backends, after, outageMs } = first;
      const webhooks = "webhooks" in first ? first.webhooks : [];
      const names = listed(distinct(webhooks.map(({ name }) => name)));
      const howLong = after > 0 ? say`for ${roughDuration(outageMs)}` : say`from then on`;
      const finding = { cause: service.key, subject: service.name, explains, about: backends };
      if (isServedByDaemons(first)) {
        return {
          ...finding,
          code: "daemon-outage",
          title: say`Service ${service.key} has no backend while ${nodesNamed(backends.map(({ pod }) => pod.node))} is ${how === "lost" ? "down" : "in maintenance"}.`,
          detail: say`Its only Ready backends are daemon or static pods there, which stop with the node.${names && ` Webhook ${names} fails closed meanwhile.`}`,
          remedy: "Run a backend on another node too, or accept the gap.",
        };
      }
      const covered = webhooks.some(({ intercepts }) => intercepts.includes("pods")) && ", new pods included,";
      return {
        ...finding,
        code: names ? "webhook-down" : "service-without-endpoints",
        title: names
          ? say`Admission webhook ${names} will have no backend.`
          : say`Service ${service.key} will have no endpoint.`,
        detail: names
          ? say`It fails closed, so the API server refuses all that it covers${covered} ${howLong}.`
          : say`It selects only ${listed(backends.map(({ pod }) => pod.name))} among the Ready pods, so connections to it fail ${howLong}.`,
        remedy: say`Run a second backend of Service ${service.key} on another node first.`,
      };
    },
  );

/** Where the workloads' own findings are the alarm, this names what their callers see. */
export const servicesFollow: Rule<Prediction> = (_, { serviceOutages, impacts }) =>
  groups(
    serviceOutages.filter((outage) => followsWorkload(outage, impacts)),
    ({ after }) => `${after > 0}`,
  ).map((group) => {
    const names = distinct(group.map(({ service }) => service.key)).sort();
    const lasting = group[0].after === 0;
    return {
      code: "service-without-endpoints",
      cause: lasting ? "lasting" : "passing",
      title: say`${agreeing(names, `Service ${names.join()}`, `${names.length} Services`)} will have no endpoint${!lasting && " for a while"}.`,
      detail: say`Connections${agreeing(names, "", ` to ${listed(names, 20)}`)} fail until a pod behind is Ready again.`,
      remedy: "Tell the callers.",
      about: group.flatMap(({ backends }) => backends),
    };
  });

export const leavesLoadBalancer: Rule = (breaches) =>
  breaches.of("unbalanced").map((breach) => ({
    code: "load-balancer-outage",
    cause: breach.service.key,
    subject: breach.service.name,
    title: say`The load balancer of Service ${breach.service.key} will have no node to send to.`,
    detail: say`With externalTrafficPolicy Local it uses only nodes that have a backend, and ${{ option: "leaveLoadBalancersSeconds" }} takes ${nodesNamed(breach.about.map(({ pod }) => pod.node))} out before any pod has moved.`,
    remedy: say`Run a backend on another node first, or ${withoutOption("leaveLoadBalancersSeconds")}.`,
    explains: [breach],
  }));
