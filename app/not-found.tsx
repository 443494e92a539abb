import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/shell/page";

export default function NotFound(): ReactNode {
  return (
    <Page title="Page not found">
      <EmptyState
        icon={Compass}
        title="Nothing is at this address"
        action={<ButtonLink href="/">See the nodes</ButtonLink>}
      >
        Check the link for a missing or mistyped part.
      </EmptyState>
    </Page>
  );
}
