"use client";

import { History, Search, SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useRuns } from "@/components/drain/queries";
import { Page } from "@/components/shell/page";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ErrorState } from "@/components/ui/error-state";
import { SearchField } from "@/components/ui/field";
import { Loading } from "@/components/ui/loading";
import { useDebounced } from "@/components/ui/use-debounced";
import { RunTable } from "./run-table";

const LIMIT = 200;

export function HistoryPage(): ReactNode {
  const [search, setSearch] = useQueryState("search", { defaultValue: "" });
  const field = (
    <SearchField
      icon={Search}
      aria-label="Search runs"
      placeholder="Search by node, person or reason"
      value={search}
      onChange={({ target }) => void setSearch(target.value)}
      className="w-72"
    />
  );
  return (
    <Page title="History" actions={field}>
      <Runs search={useDebounced(search.trim())} />
    </Page>
  );
}

function Runs({ search }: { search: string }): ReactNode {
  const { data: runs, error, refetch } = useRuns({ search, limit: LIMIT });
  if (!runs) {
    return error ? (
      <ErrorState error={error} onRetry={() => void refetch()} />
    ) : (
      <Loading label="Reading the history" />
    );
  }
  if (runs.length > 0) {
    return (
      <>
        <RunTable runs={runs} />
        {runs.length === LIMIT && (
          <p className="text-muted">These are the latest {LIMIT}. Search to find older runs.</p>
        )}
      </>
    );
  }
  return search ? (
    <EmptyState icon={SearchX} title="No run matches">
      Try a node, a person or a word of the reason.
    </EmptyState>
  ) : (
    <EmptyState icon={History} title="No drains yet" action={<ButtonLink href="/">Choose a node</ButtonLink>}>
      Every drain and roll is kept here: who ran it and why, its timeline, and what was predicted beside what happened.
    </EmptyState>
  );
}
