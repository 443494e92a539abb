import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: Props): ReactNode {
  return (
    <div className="card flex flex-col items-center px-6 py-14 text-center">
      <span className="bg-raised text-muted mb-4 rounded-lg border p-2.5">
        <Icon className="size-5" />
      </span>
      <h2 className="text-base font-semibold">{title}</h2>
      <p className="text-muted mt-1 max-w-md">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}
