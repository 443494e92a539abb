import { ChevronsUpDown } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { withParams } from "@/components/api/http";
import { Menu, MenuChoices } from "@/components/ui/menu";
import { useClusterName, useSession } from "./use-session";

/** Opens another cluster at its nodes: nothing chosen in one cluster means anything in the next. */
export function useSwitchContext(): (context: string) => void {
  const router = useRouter();
  return (context) => router.push(withParams("/", { context }));
}

export function ContextSwitcher(): ReactNode {
  const session = useSession();
  const name = useClusterName();
  const switchTo = useSwitchContext();
  const trigger = (
    <button
      aria-label={`Cluster: ${name}`}
      title={name}
      className="hover:bg-raised -ml-1 flex h-8 max-w-96 min-w-0 items-center gap-1.5 rounded-md px-1.5 text-base font-medium"
    >
      <span className="truncate">{name}</span>
      <ChevronsUpDown className="text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices
        value={name}
        choices={[...new Set([name, ...(session?.contexts ?? [])])].map((value) => ({ value, label: value }))}
        onChange={switchTo}
      />
      {session && (
        <p className="text-muted -mx-1 mt-1 border-t px-3 pt-2 pb-1 text-xs">
          {session.user} on {session.server ?? "a simulated cluster"}
        </p>
      )}
    </Menu>
  );
}
