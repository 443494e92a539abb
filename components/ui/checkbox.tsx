import { Check, Minus } from "lucide-react";
import { Checkbox as Primitive } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  checked: boolean | "indeterminate";
  onChange: (checked: boolean) => void;
  disabled?: boolean;
  "aria-label"?: string;
}

export function Checkbox({ onChange, ...props }: Props): ReactNode {
  return (
    <Primitive.Root
      onCheckedChange={(checked) => onChange(checked === true)}
      className="group relative z-1 -m-1 flex size-6 shrink-0 items-center justify-center rounded-md -outline-offset-2 disabled:opacity-40"
      {...props}
    >
      <span className="border-control bg-surface text-page group-not-data-[state=unchecked]:border-accent group-not-data-[state=unchecked]:bg-accent flex size-4 items-center justify-center rounded border">
        <Primitive.Indicator asChild>
          {props.checked === true ? <Check className="size-3 stroke-3" /> : <Minus className="size-3 stroke-3" />}
        </Primitive.Indicator>
      </span>
    </Primitive.Root>
  );
}

export function CheckField({ label, hint, ...props }: Props & { label: ReactNode; hint?: ReactNode }): ReactNode {
  return (
    <label className="relative flex cursor-pointer items-start gap-2.5">
      <span className="pt-0.5">
        <Checkbox {...props} />
      </span>
      <span className="min-w-0">
        <span className="block font-medium">{label}</span>
        {hint && <span className="text-muted block text-xs leading-4.5">{hint}</span>}
      </span>
    </label>
  );
}
