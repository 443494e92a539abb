import { posix } from "node:path";
import { z } from "zod";
import { openApiDocument } from "@/lib/server/api/openapi";
import { route, type Route } from "@/lib/server/api/route";

export const GET = route({ summary: "This document", reply: z.looseObject({}) }, () => {
  const files = Object.entries(import.meta.glob<Record<string, Route>>("../**/route.ts", { eager: true }));
  return openApiDocument(files.map(([file, routes]) => [posix.join("/api/openapi.json", file, ".."), routes]));
});
