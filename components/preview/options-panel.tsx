import type { ReactNode } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Fold, Section } from "@/components/ui/section";
import { Segmented } from "@/components/ui/segmented";
import { count } from "@/lib/api/common";
import { useRequest } from "./use-request";
import { REMEDY_OPTIONS } from "./finding-labels";

const PACES = {
  careful: "Replicas leave in steps that keep each workload serving. Ends when replacements are Ready.",
  fast: "As kubectl does it: all that budgets allow, at once. Ends when the nodes are empty.",
};

const SECONDS = [
  ["gracePeriodSeconds", "Grace period", "Each pod's own"],
  ["timeoutSeconds", "Timeout for a node", "None"],
  ["recoveryTimeoutSeconds", "Wait for replacements", undefined],
  ["skipWaitForDeleteTimeoutSeconds", "Skip pods terminating for", "Never"],
] as const;

export function OptionsPanel({ bearable }: { bearable?: number }): ReactNode {
  const [{ nodes, options }, change] = useRequest();
  const pace = options.pace ?? "careful";
  const toggle = (name: keyof typeof REMEDY_OPTIONS | "disableEviction", label: string, hint: string): ReactNode => (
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
                type="number"
                value={options.parallel}
                hint={
                  bearable === undefined ? undefined : `The cluster can bear ${count(bearable, "node")} away at once.`
                }
                onCommit={(text) => change({ parallel: numberOf(text) })}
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
        <div className="py-2.5!">
          <Fold label="More options" defaultOpen={usesMore}>
            <div className="grid grid-cols-1 gap-3 pb-1.5">
              {toggle("disableEviction", "Bypass disruption budgets", "Delete pods instead of evicting them.")}
              <Typed
                label="Only pods that match"
                placeholder="Label selector"
                value={options.podSelector}
                onCommit={(text) => change({ podSelector: text || null })}
              />
              {SECONDS.map(([name, label, placeholder]) => (
                <Typed
                  key={name}
                  label={`${label} (seconds)`}
                  type="number"
                  placeholder={placeholder}
                  value={options[name]}
                  onCommit={(text) => change({ [name]: numberOf(text) })}
                />
              ))}
            </div>
          </Fold>
        </div>
      </div>
    </Section>
  );
}

const numberOf = (text: string): number | null => (text === "" ? null : Number(text));

interface TypedProps {
  label: string;
  type?: "number";
  placeholder?: string;
  hint?: string;
  value?: string | number;
  onCommit: (text: string) => void;
}

/** Takes effect on Enter or on leaving it, so that a half-typed value is never previewed. */
function Typed({ value, onCommit, ...field }: TypedProps): ReactNode {
  return (
    <Field
      {...field}
      defaultValue={value}
      onBlur={({ currentTarget }) => onCommit(currentTarget.value.trim())}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && onCommit(currentTarget.value.trim())}
    />
  );
}
