import type { ReactNode } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Fold, Section } from "@/components/ui/section";
import { count } from "@/lib/api/common";
import { optionsSchema } from "@/lib/api/options";
import { OptionControl } from "./option-control";
import type { Controlled } from "./option-words";
import { useRequest } from "./use-request";

const PACES = {
  careful: "Replicas leave in steps that keep each workload serving. Ends when replacements are Ready.",
  fast: "As kubectl does it: all that budgets allow, at once. Ends when the nodes are empty.",
};

const WORK: Controlled[] = ["waitForJobsSeconds", "waitForSelector"];
const HEALTH: Controlled[] = [
  "expectKernelVersion",
  "expectKubeletVersion",
  "soakSeconds",
  "nodeTimeoutSeconds",
  "allowShrink",
];
const MORE: Controlled[] = [
  "disableEviction",
  "podSelector",
  "gracePeriodSeconds",
  "timeoutSeconds",
  "recoveryTimeoutSeconds",
  "skipWaitForDeleteTimeoutSeconds",
  "leaveLoadBalancersSeconds",
];

const DEFAULTS = optionsSchema.parse({});

export function OptionsPanel({ bearable }: { bearable?: number }): ReactNode {
  const [{ nodes, options }, change] = useRequest();
  const fold = (label: string, names: Controlled[]): ReactNode => (
    <div className="py-2.5!">
      <Fold label={label} defaultOpen={names.some((name) => options[name] !== DEFAULTS[name])}>
        <div className="grid grid-cols-1 gap-3 pb-1.5">
          {names.map((name) => (
            <OptionControl key={name} option={name} />
          ))}
        </div>
      </Fold>
    </div>
  );
  return (
    <Section title="Options">
      <div className="card divide-y *:grid *:grid-cols-1 *:gap-3 *:p-4">
        <div className="gap-2!">
          <OptionControl option="pace" />
          <p className="text-muted text-xs leading-4.5">{PACES[options.pace ?? "careful"]}</p>
        </div>
        {(nodes.length > 1 || options.roll) && (
          <div>
            {nodes.length > 1 && (
              <OptionControl
                option="parallel"
                hint={
                  bearable === undefined ? undefined : `The cluster can bear ${count(bearable, "node")} away at once.`
                }
              />
            )}
            {options.roll && (
              <CheckField
                label="Go on after a reboot"
                hint="A new boot ID or a replaced node ends its maintenance. Otherwise you say when."
                checked={options.maintenanceEnds === "reboot"}
                onChange={(on) => change({ maintenanceEnds: on ? "reboot" : "manual" })}
              />
            )}
          </div>
        )}
        <div>
          <OptionControl option="surge" />
          <OptionControl option="deleteEmptyDirData" />
          <OptionControl option="force" />
        </div>
        {fold("Let work finish", WORK)}
        {options.roll && fold("Health of each node", HEALTH)}
        {fold("More options", MORE)}
      </div>
    </Section>
  );
}
