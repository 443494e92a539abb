import { noSuchRoute } from "@/lib/server/api/error-reply";

function notFound(): Response {
  const { code, message } = noSuchRoute();
  return Response.json({ error: { code, message } }, { status: 404 });
}

export { notFound as DELETE, notFound as GET, notFound as PATCH, notFound as POST, notFound as PUT };
