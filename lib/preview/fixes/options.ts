import type { Code } from "@/lib/api/finding-codes";
import type { Options } from "@/lib/api/options";
import type { FixStep } from "@/lib/api/what-if";
import { ONLY_IF_OFF } from "../findings/node-trouble";
import type { Fixer } from "./fixer";

export const SURGE: FixStep = {
  title: "Turn on surge",
  cost: "Each only replica gets a rollout restart, so two of its pods run side by side for a moment.",
  options: { surge: true },
};

const FIXES: readonly (FixStep & { codes: readonly Code[] })[] = [
  { ...SURGE, codes: ["outage", "budget-blocks", "new-node", "webhook-down", "deadline"] },
  {
    codes: ["outage", "quorum-lost", "budget-bypassed", "webhook-down"],
    title: "Use the careful pace",
    cost: "The drain takes longer, as replicas leave in steps.",
    options: { pace: "careful" },
  },
  {
    codes: ["job-interrupted", "job-fails"],
    title: "Wait up to 30 minutes for Jobs to finish",
    cost: "The node stays cordoned meanwhile. If they need longer, the run pauses.",
    options: { waitForJobsSeconds: 1800 },
  },
  {
    codes: ["needs-force"],
    title: "Allow deleting unmanaged pods",
    cost: "Nothing recreates them.",
    options: { force: true },
  },
  {
    codes: ["needs-delete-emptydir-data"],
    title: "Allow deleting emptyDir data",
    cost: "What the pods keep there is lost.",
    options: { deleteEmptyDirData: true },
  },
  {
    codes: ["dead-node", "stays-down"],
    title: "Confirm that the machine is off",
    cost: ONLY_IF_OFF,
    options: { poweredOff: true },
  },
  {
    codes: ["dead-node", "finalizers"],
    title: "Stop waiting for pods that have been terminating for a minute",
    cost: "They may still be running, and their volumes attached, when the drain ends.",
    options: { skipWaitForDeleteTimeoutSeconds: 60 },
  },
  {
    codes: ["budget-bypassed"],
    title: "Respect the disruption budgets",
    cost: "The drain waits for as long as they refuse.",
    options: { disableEviction: false },
  },
  {
    codes: ["grace-shortened"],
    title: "Give each pod its own grace period",
    cost: "The drain waits for slow shutdowns.",
    options: { gracePeriodSeconds: -1 },
  },
];

export const optionFixes: Fixer = ({ code }, { prediction: { options } }) =>
  FIXES.flatMap(({ codes, ...step }) => {
    const isNew = Object.entries(step.options ?? {}).some(([name, value]) => options[name as keyof Options] !== value);
    return codes.includes(code) && isNew ? [step] : [];
  });
