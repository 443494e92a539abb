"use client";

import type { ReactNode } from "react";
import { Page } from "@/components/shell/page";
import { ErrorState } from "@/components/ui/error-state";

export default function ErrorPage({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return (
    <Page title="This page failed" subtitle="Running drains are not affected: they run on the server.">
      <ErrorState error={error} onRetry={reset} />
    </Page>
  );
}
