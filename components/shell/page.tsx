"use client";

import type { ReactNode } from "react";
import { useActiveRuns } from "@/components/drain/queries";
import { runGlance } from "@/components/drain/run-phrases";
import { useClusterName } from "./use-session";

interface Props {
  title: string;
  badge?: ReactNode;
  subtitle?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page's heading and the tab's title, which leads with any running drain. */
export function Page({ title, badge, subtitle, actions, children }: Props): ReactNode {
  const [run] = useActiveRuns();
  const cluster = useClusterName();
  return (
    <div className="grid grid-cols-1 gap-5">
      <title>{[run && runGlance(run), title, cluster, "Sluice"].filter(Boolean).join(" · ")}</title>
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3">
        <div className="min-w-0 grow basis-40">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <h1 className="min-w-0 text-xl leading-8 font-semibold tracking-tight">{title}</h1>
            {badge}
          </div>
          {subtitle && <p className="text-muted">{subtitle}</p>}
        </div>
        {actions && <div className="relative flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
