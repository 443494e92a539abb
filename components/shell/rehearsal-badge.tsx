import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/status";

export function RehearsalBadge(): ReactNode {
  return (
    <span className="flex" title="A simulated cluster: nothing real is changed.">
      <Badge look={{ label: "Rehearsal", tone: "accent", icon: FlaskConical }} />
    </span>
  );
}
