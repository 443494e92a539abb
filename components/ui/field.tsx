import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type InputProps = ComponentProps<"input">;

export function Field({ label, hint, ...input }: InputProps & { label: string; hint?: string }): ReactNode {
  const id = useId();
  return (
    <div className="grid min-w-0 content-start gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <input id={id} aria-describedby={hint && `${id}-hint`} autoComplete="off" className="input" {...input} />
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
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
