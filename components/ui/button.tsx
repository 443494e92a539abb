"use client";

import { useEffect, type ComponentProps, type ReactNode, useState } from "react";
import { Tooltip } from "radix-ui";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import clsx from "clsx";
import { Link, type LinkProps } from "./link";

const VARIANTS = {
  primary: "bg-ink text-page not-aria-disabled:hover:bg-ink/85",
  danger: "bg-bad text-page not-aria-disabled:hover:bg-bad/90",
  secondary: "bg-surface border-edge border shadow-xs not-aria-disabled:hover:bg-raised",
  ghost: "text-muted not-aria-disabled:hover:bg-raised not-aria-disabled:hover:text-ink",
};
const SIZES = {
  small: "h-7 px-2 text-xs",
  /** For a label that may need several lines. */
  wrapping: "min-h-7 max-w-full px-2 py-1 text-left text-xs whitespace-normal!",
  medium: "h-8 px-3",
  large: "h-9 px-4 text-base",
  icon: "size-8",
};

interface Style {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

const classOf = ({ variant = "secondary", size = "medium", className }: Style): string =>
  clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors",
    "aria-disabled:cursor-not-allowed aria-disabled:opacity-50",
    VARIANTS[variant],
    SIZES[size],
    className,
  );

export interface ButtonProps extends ComponentProps<"button">, Style {
  /** Why it cannot be used now. It stays focusable and gives the reason on hover, focus or tap. */
  denied?: string | null;
  /** The denial passes by itself, so a click is kept and carried out then. */
  deferred?: boolean;
  busy?: boolean;
  icon?: LucideIcon;
}

export function Button({
  variant,
  size,
  className,
  denied,
  deferred,
  busy,
  icon: Icon,
  onClick,
  children,
  ...props
}: ButtonProps): ReactNode {
  const [isPointedAt, setPointedAt] = useState(false);
  const [clickedEarly, setClickedEarly] = useState<HTMLElement>();
  if (clickedEarly && denied && !deferred) setClickedEarly(undefined);
  useEffect(() => {
    if (!denied) clickedEarly?.click();
  }, [clickedEarly, denied]);
  const act: ButtonProps["onClick"] = (event) => {
    setClickedEarly(undefined);
    onClick?.(event);
  };
  const isDisabled = Boolean(denied) || busy;
  const explain: ButtonProps["onClick"] = (event) => {
    event.preventDefault();
    setPointedAt(true);
    if (deferred) setClickedEarly(event.currentTarget);
  };
  return (
    <Tooltip.Root open={isPointedAt && Boolean(denied)} onOpenChange={setPointedAt}>
      <Tooltip.Trigger
        type="button"
        className={classOf({ variant, size, className })}
        aria-disabled={isDisabled || undefined}
        aria-description={denied ?? undefined}
        onClick={isDisabled ? explain : act}
        onPointerLeave={() => !denied && setPointedAt(false)}
        {...props}
      >
        {busy || clickedEarly ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
        {children}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content sideOffset={6} collisionPadding={12} className="floating max-w-72 px-2.5 py-1.5 text-xs">
          {denied}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function ButtonLink({ variant, size, className, ...props }: LinkProps & Style): ReactNode {
  return <Link className={classOf({ variant, size, className })} {...props} />;
}
