import type { ReactNode } from "react";

/** All that a dialog is about, however much that is, without pushing its other fields out of sight. */
export function ScrollList({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ol aria-label={label} tabIndex={0} className="card max-h-56 divide-y overflow-y-auto *:px-3 *:py-1.5">
      {children}
    </ol>
  );
}
