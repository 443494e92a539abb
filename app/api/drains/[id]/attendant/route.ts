import { attendanceSchema } from "@/lib/api/attendance";
import { attendRun } from "@/lib/operations/attend";
import { route } from "@/lib/server/api/route";

export const POST = route(
  { summary: "Be the one client that runs a roll's maintenance; repeat it every few seconds", body: attendanceSchema },
  // The prefix keeps a client from being taken for a process of this machine.
  ({ scope, params, body }) => attendRun(scope, params.id, { ...body, holder: `client:${body.holder}` }),
);
