import { type ReactNode, useState } from "react";
import { CheckField } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";
import { type Options, optionsSchema } from "@/lib/api/options";
import { plainFault } from "@/lib/api/plain-faults";
import { type Control, type Controlled, CONTROLS } from "./option-words";
import { useRequest } from "./use-request";

/** The control of one option of the page's request, wherever it is wanted. */
export function OptionControl({ option, hint }: { option: Controlled | "pace"; hint?: string }): ReactNode {
  const [{ options }, change] = useRequest();
  if (option === "pace") {
    const choices = { careful: "Careful", fast: "Fast" };
    return (
      <Segmented
        label="Pace"
        value={options.pace ?? "careful"}
        choices={choices}
        onChange={(pace) => change({ pace })}
      />
    );
  }
  const control: Control = { hint, ...CONTROLS[option] };
  if (control.kind !== "toggle") return <Typed option={option} {...control} />;
  return (
    <CheckField
      label={control.label}
      hint={control.hint}
      checked={options[option] === true}
      onChange={(on) => change({ [option]: on })}
    />
  );
}

/** Takes effect on Enter or on leaving it, so that a half-typed value is never previewed. Nor is a bad one. */
function Typed({ option, kind, label, hint, unset }: Control & { option: Controlled }): ReactNode {
  const [{ options }, change] = useRequest();
  const value = options[option];
  const scale = kind === "minutes" ? 60 : 1;
  const [draft, setDraft] = useState<string>();
  const [refused, setRefused] = useState<string>();
  function commit(): void {
    if (draft === undefined) return;
    const text = draft.trim();
    const next = text === "" ? undefined : kind === "text" ? text : Number(text) * scale;
    const problem = problemWith(option, next);
    setRefused(problem && `${problem} The preview has not taken it.`);
    if (problem) return;
    change({ [option]: next ?? null });
    setDraft(undefined);
  }
  return (
    <Field
      label={kind === "seconds" || kind === "minutes" ? `${label} (${kind})` : label}
      hint={hint}
      placeholder={unset}
      inputMode={kind === "text" ? undefined : "decimal"}
      value={draft ?? String((typeof value === "number" ? value / scale : value) ?? "")}
      problem={refused ?? problemWith(option, value)}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && commit()}
    />
  );
}

function problemWith(option: keyof Options, value: unknown): string | undefined {
  const message = optionsSchema.shape[option].safeParse(value, { error: plainFault }).error?.issues[0]?.message;
  return message && `It ${message}.`;
}
