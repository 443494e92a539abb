"use client";

import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { useApi } from "@/components/api/use-api";

export type LinkProps = ComponentProps<"a"> & { href: string };

/** A link that stays in the cluster in view. It does not prefetch, since connections are few. */
export function Link({ href, ...props }: LinkProps): ReactNode {
  return <NextLink href={useApi().url(href)} prefetch={false} {...props} />;
}
