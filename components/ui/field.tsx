import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type InputProps = ComponentProps<"input">;

interface FieldProps extends InputProps {
  label: string;
  hint?: string;
  /** What is wrong with its value. It takes the hint's place. */
  problem?: string;
}

export function Field({ label, hint, problem, ...input }: FieldProps): ReactNode {
  const id = useId();
  const note = problem ?? hint;
  return (
    <div className="grid min-w-0 content-start gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <input
        id={id}
        aria-describedby={note && `${id}-note`}
        aria-invalid={problem !== undefined}
        autoComplete="off"
        className="input"
        {...input}
      />
      {note && (
        <p id={`${id}-note`} role={problem && "alert"} className={clsx("text-xs", problem ? "text-bad" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

export function SearchField({ icon: Icon, className, ...input }: InputProps & { icon: LucideIcon }): ReactNode {
  return (
    <div className={clsx("relative", className)}>
      <Icon className="text-muted pointer-events-none absolute top-2.25 left-2.5" />
      <input type="search" autoComplete="off" spellCheck={false} className="input pl-8" {...input} />
    </div>
  );
}

/** Goes to the server as `reason`. */
export function ReasonField({ hint }: { hint: string }): ReactNode {
  return <Field label="Reason" name="reason" maxLength={500} placeholder="Kernel patch, ticket number…" hint={hint} />;
}

export const textOf = (form: FormData, name: string): string => String(form.get(name) ?? "").trim();
