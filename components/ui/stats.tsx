import clsx from "clsx";
import type { ReactNode } from "react";

/** Four figures side by side, two by two on a phone. */
export function Stats({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <dl className={clsx("bg-line grid grid-cols-2 gap-px overflow-hidden md:grid-cols-4", className)}>{children}</dl>
  );
}

export function Stat({ label, note, children }: { label: string; note?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="bg-surface min-w-0 px-4 py-3">
      <dt className="text-muted text-xs font-medium">{label}</dt>
      <dd className="mt-1 flex flex-wrap items-baseline gap-x-2">
        <span className="flex items-baseline gap-1.5 text-xl [&>svg]:self-center font-semibold tracking-tight">
          {children}
        </span>{" "}
        <span className="text-muted text-xs">{note}</span>
      </dd>
    </div>
  );
}
