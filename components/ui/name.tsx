import type { ReactNode } from "react";
import { qualifiedName } from "./format";

/** A namespaced name on one line. The title has it whole. */
export function Name({ of }: { of: { namespace: string; name: string } }): ReactNode {
  return (
    <span className="block truncate" title={qualifiedName(of)}>
      <span className="text-muted">{of.namespace}/</span>
      <span className="font-medium">{of.name}</span>
    </span>
  );
}

export function Line({ children, muted }: { children: string | null | undefined; muted?: boolean }): ReactNode {
  return (
    <span className={muted ? "text-muted block truncate text-xs" : "block truncate"} title={children ?? undefined}>
      {children}
    </span>
  );
}
