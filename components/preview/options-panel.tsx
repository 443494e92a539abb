import { useState, type ReactNode } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Fold, Section } from "@/components/ui/section";
import { Segmented } from "@/components/ui/segmented";
import { count } from "@/lib/api/common";
import { optionsSchema, type Options } from "@/lib/api/options";
import { plainFault } from "@/lib/api/plain-faults";
import { REMEDY_OPTIONS } from "./finding-labels";
import { useRequest } from "./use-request";

const PACES = {
  careful: "Replicas leave in steps that keep each workload serving. Ends when replacements are Ready.",
  fast: "As kubectl does it: all that budgets allow, at once. Ends when the nodes are empty.",
};

const SECONDS = [
  ["gracePeriodSeconds", "Grace period", "Each pod's own"],
  ["timeoutSeconds", "Timeout for a node", "None"],
  ["recoveryTimeoutSeconds", "Wait for replacements", undefined],
  ["skipWaitForDeleteTimeoutSeconds", "Skip pods terminating for", "Never"],
  ["leaveLoadBalancersSeconds", "Leave load balancers for", "Stay in them"],
] as const;

export function OptionsPanel({ bearable }: { bearable?: number }): ReactNode {
  const [{ nodes, options }, change] = useRequest();
  const pace = options.pace ?? "careful";
  const toggle = (
    name: keyof typeof REMEDY_OPTIONS | "disableEviction" | "allowShrink",
    label: string,
    hint: string,
  ): ReactNode => (
    <CheckField label={label} hint={hint} checked={options[name] ?? false} onChange={(on) => change({ [name]: on })} />
  );
  const usesMore =
    options.disableEviction ||
    options.podSelector !== undefined ||
    SECONDS.some(([name, , unset]) => unset && options[name] !== undefined);
  return (
    <Section title="Options">
      <div className="card divide-y *:grid *:grid-cols-1 *:gap-3 *:p-4">
        <div className="gap-2!">
          <Segmented
            label="Pace"
            value={pace}
            choices={{ careful: "Careful", fast: "Fast" }}
            onChange={(pace) => change({ pace })}
          />
          <p className="text-muted text-xs leading-4.5">{PACES[pace]}</p>
        </div>
        {(nodes.length > 1 || options.roll) && (
          <div>
            {nodes.length > 1 && (
              <Typed
                label="Nodes at once"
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
          {toggle("surge", REMEDY_OPTIONS.surge, "Surge a workload's only replica, where that is safe.")}
          {toggle("deleteEmptyDirData", REMEDY_OPTIONS.deleteEmptyDirData, "What pods keep in emptyDir is lost.")}
          {toggle("force", REMEDY_OPTIONS.force, "Nothing will recreate them.")}
        </div>
        {options.roll && (
          <div className="py-2.5!">
            <Fold
              label="Health of each node"
              defaultOpen={Boolean(
                options.soakSeconds ||
                options.allowShrink ||
                options.expectKernelVersion ||
                options.expectKubeletVersion,
              )}
            >
              <div className="grid grid-cols-1 gap-3 pb-1.5">
                <Typed label="Expected kernel version" placeholder="Any" option="expectKernelVersion" isText />
                <Typed label="Expected kubelet version" placeholder="Any" option="expectKubeletVersion" isText />
                <Typed label="Stay healthy for (seconds)" option="soakSeconds" />
                <Typed label="Time to come back (seconds)" option="nodeTimeoutSeconds" />
                {toggle("allowShrink", "Let the pool shrink", "Go on when a node is deleted and no successor joins.")}
              </div>
            </Fold>
          </div>
        )}
        <div className="py-2.5!">
          <Fold label="More options" defaultOpen={usesMore}>
            <div className="grid grid-cols-1 gap-3 pb-1.5">
              {toggle("disableEviction", "Bypass disruption budgets", "Delete pods instead of evicting them.")}
              <Typed label="Only pods that match" placeholder="Label selector" option="podSelector" isText />
              {SECONDS.map(([name, label, placeholder]) => (
                <Typed key={name} label={`${label} (seconds)`} option={name} placeholder={placeholder} />
              ))}
            </div>
          </Fold>
        </div>
      </div>
    </Section>
  );
}

interface TypedProps {
  option: keyof Options;
  label: string;
  isText?: boolean;
  placeholder?: string;
  hint?: string;
}

/** Takes effect on Enter or on leaving it, so that a half-typed value is never previewed. Nor is a bad one. */
function Typed({ option, isText, ...field }: TypedProps): ReactNode {
  const [{ options }, change] = useRequest();
  const value = options[option];
  const [refused, setRefused] = useState<string>();
  const commit = (text: string): void => {
    const next = text === "" ? undefined : isText ? text : Number(text);
    const problem = problemWith(option, next);
    setRefused(problem && `${problem} The preview has not taken it.`);
    if (!problem) change({ [option]: next ?? null });
  };
  return (
    <Field
      {...field}
      inputMode={isText ? undefined : "decimal"}
      defaultValue={value === undefined ? undefined : String(value)}
      problem={refused ?? problemWith(option, value)}
      onBlur={({ currentTarget }) => commit(currentTarget.value.trim())}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && commit(currentTarget.value.trim())}
    />
  );
}

function problemWith(option: keyof Options, value: unknown): string | undefined {
  const message = optionsSchema.shape[option].safeParse(value, { error: plainFault }).error?.issues[0]?.message;
  return message && `It ${message}.`;
}
