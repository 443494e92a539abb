"use client";

import type { MouseEvent, ReactNode } from "react";
import { usePathname } from "next/navigation";
import { useNodes } from "@/components/nodes/queries";
import { Link } from "@/components/ui/link";
import { LastHeard } from "@/components/ui/time";
import { ActiveRuns } from "./active-runs";
import { CommandPalette } from "./command-palette";
import { ContextSwitcher } from "./context-switcher";
import { REHEARSAL_MEANS, RehearsalBadge } from "./rehearsal-badge";
import { SignOut } from "./sign-out";
import { StaleBanner } from "./stale-banner";
import { ThemeMenu } from "./theme-menu";
import { UnknownContext } from "./unknown-context";
import { useRecovery } from "./use-recovery";
import { useUnknownContext } from "./use-session";

const WIDTH = "mx-auto w-full max-w-340 px-4 md:px-6";

/** Leaves the address alone, whose fragment may hold a what-if. */
function skipToContent(event: MouseEvent): void {
  event.preventDefault();
  document.querySelector("main")?.focus();
}

export function Shell({ isRehearsal, children }: { isRehearsal: boolean; children: ReactNode }): ReactNode {
  const pathname = usePathname();
  const inHistory = /^\/(history|drains)/.test(pathname);
  const inReadiness = pathname === "/readiness";
  return (
    <>
      <header className="bg-surface sticky top-0 z-30 border-b">
        <a
          href="#main"
          onClick={skipToContent}
          className="floating absolute top-2 left-2 px-3 py-1.5 not-focus:sr-only"
        >
          Skip to content
        </a>
        <div className={`${WIDTH} flex items-center gap-x-3 max-md:flex-wrap`}>
          <div className="flex min-h-12 min-w-0 items-center gap-2 max-md:basis-full">
            <Link
              href="/"
              aria-label="Sluice"
              className="flex shrink-0 items-center gap-2 rounded text-base font-semibold"
            >
              <img src="/icon.svg" alt="" width={24} height={24} />
              <span className="max-lg:hidden">Sluice</span>
            </Link>
            <span aria-hidden className="bg-edge mx-1 h-4 w-px shrink-0 rotate-15" />
            <ContextSwitcher />
            {isRehearsal && <RehearsalBadge />}
          </div>
          <nav aria-label="Main" className="flex h-10 shrink-0 max-md:-ml-2 md:ml-2 md:h-12">
            <Tab href="/" label="Nodes" isCurrent={!inHistory && !inReadiness} />
            <Tab href="/readiness" label="Readiness" isCurrent={inReadiness} />
            <Tab href="/history" label="History" isCurrent={inHistory} />
          </nav>
          <div className="flex min-w-0 flex-1 items-center justify-end gap-1.5 md:min-w-64">
            <ActiveRuns />
            <CommandPalette />
            <ThemeMenu />
            <SignOut />
          </div>
        </div>
        {isRehearsal && (
          <div data-tone="accent" className="bg-fill/8 border-t">
            <p className={`${WIDTH} py-0.5 text-xs`}>{REHEARSAL_MEANS}</p>
          </div>
        )}
        <StaleBanner className={WIDTH} />
      </header>
      <main id="main" tabIndex={-1} className={`${WIDTH} pt-6 pb-24 outline-none`}>
        <Content>{children}</Content>
      </main>
    </>
  );
}

/** Every page's clocks stop with the connection, and none is drawn for a context that does not exist. */
function Content({ children }: { children: ReactNode }): ReactNode {
  const { error, lostAt } = useNodes();
  const refusal = useUnknownContext();
  useRecovery();
  return <LastHeard value={error && lostAt}>{refusal ? <UnknownContext error={refusal} /> : children}</LastHeard>;
}

function Tab({ href, label, isCurrent }: { href: string; label: string; isCurrent: boolean }): ReactNode {
  return (
    <Link
      href={href}
      aria-current={isCurrent || undefined}
      className="text-muted hover:text-ink aria-[current]:border-ink aria-[current]:text-ink -mb-px flex items-center pb-px border-y-2 border-transparent border-t-transparent! px-2 font-medium -outline-offset-4 md:px-3"
    >
      {label}
    </Link>
  );
}
