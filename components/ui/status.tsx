import clsx from "clsx";
import type { ReactNode } from "react";
import type { Look } from "./look";

export function StatusIcon({ look, className }: { look: Look; className?: string }): ReactNode {
  return <look.icon data-tone={look.tone} className={clsx("text-tone", look.spins && "animate-spin", className)} />;
}

/** A state in a line of text, with an optional detail after its word. */
export function Status({ look, detail }: { look: Look; detail?: string | null }): ReactNode {
  return (
    <span data-tone={look.tone} className="flex min-w-0 gap-1.5">
      <span className="flex h-lh items-center">
        <StatusIcon look={look} />
      </span>
      <span className="min-w-0">
        <span className="text-tone mr-0.5 font-medium">{look.label}</span> {detail}
      </span>
    </span>
  );
}

export function Badge({ look }: { look: Look }): ReactNode {
  return (
    <span
      data-tone={look.tone}
      className="bg-fill/10 text-tone inline-flex min-h-5.5 max-w-full shrink-0 items-center gap-1 rounded-[0.6875rem] px-2 text-xs font-medium tracking-normal"
    >
      <StatusIcon look={look} className="size-3" />
      {look.label}
    </span>
  );
}
