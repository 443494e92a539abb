import { CircleAlert, KeyRound, Lock, type LucideIcon, SearchX, Unplug } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { type ErrorCode, isSluiceError } from "@/lib/api/errors";
import { Button, ButtonLink } from "./button";
import { EmptyState } from "./empty-state";

const KINDS: Partial<Record<ErrorCode, [LucideIcon, string]>> = {
  invalid: [CircleAlert, "That cannot be done as asked"],
  unauthenticated: [KeyRound, "You are not signed in"],
  forbidden: [Lock, "You may not see this"],
  "not-found": [SearchX, "Not found"],
  "cluster-login": [KeyRound, "The cluster's login failed"],
  unreachable: [Unplug, "Out of reach"],
};

/** It always has a way on: asking again, and a page that does not depend on this one's address. */
export function ErrorState({ error, onRetry }: { error: Error; onRetry?: () => void }): ReactNode {
  const [icon, title] = (isSluiceError(error) && KINDS[error.code]) || [CircleAlert, "Something went wrong"];
  const isHome = usePathname() === "/";
  const waysOn = (
    <div className="flex flex-wrap justify-center gap-2">
      <Button onClick={onRetry ?? (() => location.reload())}>Try again</Button>
      {!isHome && <ButtonLink href="/">See the nodes</ButtonLink>}
    </div>
  );
  return (
    <div role="alert">
      <EmptyState icon={icon} title={title} action={waysOn}>
        {error.message}
      </EmptyState>
    </div>
  );
}
