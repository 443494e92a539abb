import { type ReactNode, useState } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";
import { capitalised } from "@/lib/api/message";
import { DEFAULT_OPTIONS, type OptionName, OPTIONS, optionText } from "@/lib/api/options";
import { useRefused, useRequest } from "./use-request";

interface Props {
  option: OptionName;
  hint?: string;
}

/** The control of one option of the page's request, wherever it is wanted. */
export function OptionControl({ option, hint = OPTIONS[option].help }: Props): ReactNode {
  const [{ options }, change] = useRequest();
  const { label, argument, choices, whenOn = true } = OPTIONS[option];
  if (!argument) {
    const onChange = (on: boolean): void => change({ [option]: on ? whenOn : null });
    return <CheckField label={label} hint={hint} checked={options[option] === whenOn} onChange={onChange} />;
  }
  if (!choices) return <Typed option={option} hint={hint} />;
  return (
    <div className="grid grid-cols-1 gap-2">
      <Segmented
        label={label}
        value={`${options[option] ?? ""}`}
        choices={Object.fromEntries(choices.map((choice) => [choice, capitalised(choice)]))}
        onChange={(choice) => change({ [option]: choice })}
      />
      <p className="text-muted text-xs leading-4.5">{hint}</p>
    </div>
  );
}

/** Takes effect on Enter or on leaving it, so that a half-typed value is never previewed. */
function Typed({ option, hint }: Props): ReactNode {
  const [{ options }, change] = useRequest();
  const refused = useRefused().find(({ name }) => name === option);
  const [draft, setDraft] = useState<string>();
  const [value, byDefault] = [options[option], DEFAULT_OPTIONS[option]];
  function commit(): void {
    if (draft !== undefined) change({ [option]: draft.trim() || null });
    setDraft(undefined);
  }
  return (
    <Field
      label={OPTIONS[option].label}
      hint={hint}
      placeholder={byDefault === undefined ? OPTIONS[option].unset : optionText(option, byDefault)}
      value={draft ?? refused?.text ?? (value === undefined ? "" : optionText(option, value))}
      problem={refused && `It ${refused.problem}.`}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && commit()}
    />
  );
}
