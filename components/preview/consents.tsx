import { type ReactNode, useState } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Fold } from "@/components/ui/section";
import { listed } from "@/lib/api/common";
import { OPTIONS, type Options } from "@/lib/api/options";
import { consentSchema, type Consent, type Preview } from "@/lib/api/preview";

const CONSENTS = consentSchema.shape.option.options;

const isNeeded = ({ consents }: Preview, option: Consent["option"]): boolean =>
  consents.some((each) => each.option === option);

/** The page previews with every consent, to show the harm itself. A command or a plan gives only those that it needs. */
export const withNeededConsents = (preview: Preview): Preview => ({
  ...preview,
  options: { ...preview.options, ...Object.fromEntries(CONSENTS.map((name) => [name, isNeeded(preview, name)])) },
});

interface Consenting {
  options: Options;
  /** Why the form cannot be sent yet. */
  denied?: string;
  list: ReactNode;
}

/** A run that `meetsLaterPods` can be given what no pod needs yet. Those of `planned` begin ticked. */
export function useConsents(preview: Preview, meetsLaterPods: boolean, planned?: Options): Consenting {
  const [given, setGiven] = useState(() => CONSENTS.filter((option) => planned?.[option]));
  const box = (option: Consent["option"], hint: string): ReactNode => (
    <CheckField
      key={option}
      label={OPTIONS[option].label}
      hint={hint}
      checked={given.includes(option)}
      onChange={(on) => setGiven(on ? [...given, option] : given.filter((each) => each !== option))}
    />
  );
  const unneeded = CONSENTS.filter((option) => !isNeeded(preview, option));
  const isGivenAhead = unneeded.some((option) => given.includes(option));
  const missing = preview.consents.find(({ option }) => !given.includes(option));
  const list = (
    <>
      {preview.consents.length > 0 && (
        <fieldset className="min-w-0">
          <legend className="mb-1 font-medium">Tick what you allow</legend>
          <div className="card divide-y *:p-3">
            {preview.consents.map(({ option, workloads }) =>
              box(option, `${OPTIONS[option].help} Needed for ${listed(workloads, 8)}.`),
            )}
          </div>
        </fieldset>
      )}
      {unneeded.length > 0 && (meetsLaterPods || isGivenAhead) && (
        <Fold label="For pods that arrive later" defaultOpen={isGivenAhead}>
          <div className="grid grid-cols-1 gap-3">{unneeded.map((option) => box(option, OPTIONS[option].help))}</div>
        </Fold>
      )}
    </>
  );
  return {
    options: { ...preview.options, ...Object.fromEntries(CONSENTS.map((name) => [name, given.includes(name)])) },
    denied: missing && `Tick “${OPTIONS[missing.option].label}” first.`,
    list,
  };
}
