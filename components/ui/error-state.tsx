import { CircleAlert, KeyRound, Lock, type LucideIcon, SearchX, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { type ErrorCode, isSluiceError } from "@/lib/api/errors";
import { Button } from "./button";
import { EmptyState } from "./empty-state";

const KINDS: Partial<Record<ErrorCode, [LucideIcon, string]>> = {
  invalid: [CircleAlert, "That cannot be done as asked"],
  unauthenticated: [KeyRound, "You are not signed in"],
  forbidden: [Lock, "You may not see this"],
  "not-found": [SearchX, "Not found"],
  "cluster-login": [KeyRound, "The cluster's login failed"],
  unreachable: [Unplug, "Out of reach"],
};

export function ErrorState({ error, onRetry }: { error: Error; onRetry?: () => void }): ReactNode {
  const [icon, title] = (isSluiceError(error) && KINDS[error.code]) || [CircleAlert, "Something went wrong"];
  return (
    <div role="alert">
      <EmptyState icon={icon} title={title} action={onRetry && <Button onClick={onRetry}>Try again</Button>}>
        {error.message}
      </EmptyState>
    </div>
  );
}
