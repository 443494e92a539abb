/** What only the API server knows: admission, and the caller's rights. */
import { listed } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import type { RefusalCause } from "@/lib/api/steps";
import { byWorkload } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { agreeing, kubectl, nodesNamed, podsNamed, sentence } from "./phrases";
import type { Rule } from "./rule";

const REMEDIES: Partial<Record<RefusalCause, string>> = {
  admission: "Ask whoever runs that webhook or policy how these pods are to be moved.",
  forbidden: "Get the right that the message names, in this namespace.",
  budget: "Relax that budget, or bring its other pods back to Ready.",
  "budgets-overlap": "Delete all but one of the budgets, or narrow their selectors.",
};

export const evictionRefused: Rule = (breaches, { options, config }) =>
  byWorkload(breaches.blockedBy("refused"), ({ why }) => why.refusal.cause).map((explains) => {
    const [{ pod, why }] = explains;
    const { cause, message } = why.refusal;
    const says = config.refusals?.pods.get(pod.uid) === why.refusal ? "Its dry run says" : "By then it would say";
    return {
      code: "eviction-refused",
      cause,
      title: say`The API server refuses to ${options.disableEviction ? "delete" : "evict"} ${podsNamed(explains)}.`,
      detail: say`${says}: ${sentence(message)}`,
      remedy: REMEDIES[cause] ?? "Remove the cause that the message names, then preview again.",
      explains,
    };
  });

export const cordonRefused: Rule<Prediction> = (breaches) =>
  groups(breaches.of("not-cordoned"), ({ refusal }) => refusal.cause).map((explains) => {
    const [{ refusal }] = explains;
    const names = explains.map(({ node }) => node).sort();
    return {
      code: "cordon-refused",
      cause: [refusal.cause, ...names].join(),
      subject: listed(names, 1),
      title: say`${nodesNamed(names)} cannot be cordoned, and so ${agreeing(names, "is", "are")} not drained.`,
      detail: say`The API server says: ${sentence(refusal.message)}`,
      remedy:
        refusal.cause === "forbidden"
          ? "Get the right to patch nodes."
          : "Ask whoever runs that webhook or policy to allow the cordon.",
      explains,
    };
  });

/** The backend waits for the uncordon, and the uncordon for the backend. */
export const uncordonRefused: Rule = (breaches) =>
  groups(breaches.of("locked-out"), ({ webhook }) => webhook.name).map((explains) => {
    const [{ webhook }] = explains;
    const nodes = explains.map(({ node }) => node);
    return {
      code: "uncordon-refused",
      cause: webhook.name,
      subject: listed(nodes),
      title: say`${nodesNamed(nodes)} could not be uncordoned.`,
      detail: say`Webhook ${webhook.name} has to admit every change to a node and fails closed, and the drain leaves it no backend.`,
      remedy: say`Run a backend of Service ${webhook.service} on another node first, or set the webhook's failurePolicy to Ignore.`,
      explains,
    };
  });

export const serverDisagrees: Rule<Prediction> = (breaches) =>
  byWorkload(breaches.of("server-disagrees")).map((explains) => ({
    code: "server-disagrees",
    title: say`The API server refuses for now to evict ${podsNamed(explains)}.`,
    detail: say`The budget seems to allow it, yet the dry run says: ${sentence(explains[0].refusal.message)}`,
    remedy: "Preview again in a moment. If this stays, the drain may wait on that budget.",
    command: kubectl(explains[0].pod, "get", "pdb"),
    explains,
  }));
