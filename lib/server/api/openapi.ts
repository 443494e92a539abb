import { z } from "zod";
import { errorReplySchema } from "@/lib/api/errors";
import manifest from "@/package.json";
import { endpointList, PATH_PARAMETERS, querySchemaOf, type ListedEndpoint } from "./endpoints";

export function openApiDocument(): Record<string, unknown> {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpointList) {
    (paths[endpoint.path] ??= {})[endpoint.method.toLowerCase()] = operationOf(endpoint);
  }
  return {
    openapi: "3.1.0",
    info: { title: "Sluice", version: manifest.version, description: manifest.description },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { error: { description: "The cause and the way out.", content: json(errorReplySchema, "output") } },
    },
  };
}

function operationOf(endpoint: ListedEndpoint): object {
  const { summary, access, body, status = 200 } = endpoint;
  return {
    summary,
    security: access === "probe" ? [] : undefined,
    parameters: parametersOf(endpoint),
    requestBody: body && { required: !body.safeParse({}).success, content: json(body, "input") },
    responses: { [status]: replyOf(endpoint), default: { $ref: "#/components/responses/error" } },
  };
}

const parametersOf = (endpoint: ListedEndpoint): object[] => [
  ...Object.entries(PATH_PARAMETERS)
    .filter(([name]) => endpoint.path.includes(`{${name}}`))
    .map(([name, schema]) => ({ name, in: "path", required: true, schema: schemaOf(schema, "input") })),
  ...Object.entries(querySchemaOf(endpoint).shape).map(([name, schema]) => ({
    name,
    in: "query",
    schema: schemaOf(schema, "input"),
  })),
];

function replyOf({ events, media, reply = z.object({ ok: z.literal(true) }) }: ListedEndpoint): object {
  if (media) return { description: "A document.", content: Object.fromEntries(media.map((type) => [type, {}])) };
  if (!events) return { description: "Success.", content: json(reply, "output") };
  return {
    description: "Server-Sent Events. The schema is that of each event's data.",
    content: { "text/event-stream": { schema: schemaOf(events, "output") } },
  };
}

const json = (schema: z.ZodType, io: "input" | "output"): object => ({
  "application/json": { schema: schemaOf(schema, io) },
});

const schemaOf = (schema: z.ZodType, io: "input" | "output"): object => ({
  ...z.toJSONSchema(schema, { io }),
  $schema: undefined,
});
