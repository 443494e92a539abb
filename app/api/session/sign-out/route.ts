import { signOut } from "@/lib/operations/session";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "End the caller's login, for every copy of its cookie", changesNothing: true },
  ({ scope }) => signOut(scope),
);
