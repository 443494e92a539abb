import type { ReactNode } from "react";
import { OctagonX } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Fold, Section } from "@/components/ui/section";
import { count } from "@/lib/api/common";
import { bearsOn, DEFAULT_OPTIONS, OPTION_NAMES, OPTIONS, type OptionName, type OptionRow } from "@/lib/api/options";
import { JobChoice } from "./job-choice";
import { OptionControl } from "./option-control";
import { CONSENTING, useRefused, useRequest } from "./use-request";

const FOLDS = [
  ["work", "Let work finish"],
  ["health", "Health of each node"],
  ["more", "More options"],
] as const;

export function OptionsPanel({ bearable }: { bearable?: number }): ReactNode {
  const [{ nodes, options }] = useRequest();
  const refused = useRefused();
  const isGiven = (name: OptionName): boolean =>
    options[name] !== DEFAULT_OPTIONS[name] || refused.some((each) => each.name === name);
  const namesIn = (group: OptionRow["group"]): OptionName[] =>
    OPTION_NAMES.filter(
      (name) => OPTIONS[name].group === group && !(name in CONSENTING) && bearsOn(name, options),
    ).filter((name) => name !== "parallel" || nodes.length > 1 || isGiven(name));
  const bears = bearable === undefined ? undefined : `The cluster can bear ${count(bearable, "node")} away at once.`;
  const controls = (group: OptionRow["group"]): ReactNode =>
    namesIn(group).map((name) => (
      <OptionControl key={name} option={name} hint={name === "parallel" ? bears : undefined} />
    ));
  return (
    <Section title="Options">
      <div className="card divide-y">
        <div className="grid grid-cols-1 gap-3 p-4">
          {options.roll && <JobChoice />}
          {controls("common")}
        </div>
        {FOLDS.filter(([group]) => namesIn(group).length > 0).map(([group, label]) => (
          <div key={group} className="px-4 py-2.5">
            <Fold label={label} defaultOpen={namesIn(group).some(isGiven)}>
              <div className="grid grid-cols-1 gap-3 pb-1.5">{controls(group)}</div>
            </Fold>
          </div>
        ))}
      </div>
    </Section>
  );
}

export function RefusedNotices(): ReactNode {
  const [, change] = useRequest();
  return useRefused().map(({ name, text, problem }) => (
    <Notice
      key={name}
      look={{ label: `${OPTIONS[name].label} cannot be “${text.slice(0, 60)}”.`, tone: "bad", icon: OctagonX }}
      action={
        <Button size="small" onClick={() => change({ [name]: null })}>
          Leave it out
        </Button>
      }
    >
      It {problem}. The preview below is made without it, and nothing can start.
    </Notice>
  ));
}
