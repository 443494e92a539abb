import { z } from "zod";
import { errorReplySchema } from "@/lib/api/errors";
import manifest from "@/package.json";
import { PROBES } from "../guards/paths";
import { okSchema, pathParameters, querySchemaOf, type Endpoint } from "./endpoint";
import type { Route } from "./route";

/** Takes each folder under app, with what its route file exports. */
export function openApiDocument(folders: [string, Record<string, Partial<Route>>][]): Record<string, unknown> {
  const paths: Record<string, Record<string, object>> = {};
  for (const [folder, routes] of folders) {
    const path = folder.replace(/\[(\w+)\]/g, "{$1}");
    for (const [method, { endpoint }] of Object.entries(routes)) {
      if (endpoint) (paths[path] ??= {})[method.toLowerCase()] = operationOf(path, endpoint);
    }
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

function operationOf(path: string, endpoint: Endpoint): object {
  const { summary, body, status = 200 } = endpoint;
  return {
    summary,
    security: PROBES.includes(path) ? [] : undefined,
    parameters: parametersOf(path, endpoint),
    requestBody: body && { required: !body.safeParse({}).success, content: json(body, "input") },
    responses: { [status]: replyOf(endpoint), default: { $ref: "#/components/responses/error" } },
  };
}

const parametersOf = (path: string, endpoint: Endpoint): object[] => [
  ...Object.entries({ ...pathParameters.shape, ...endpoint.params })
    .filter(([name]) => path.includes(`{${name}}`))
    .map(([name, schema]) => ({ name, in: "path", required: true, schema: schemaOf(schema, "input") })),
  ...Object.entries(querySchemaOf(endpoint).shape).map(([name, schema]) => ({
    name,
    in: "query",
    schema: schemaOf(schema, "input"),
  })),
];

function replyOf({ events, media, reply = okSchema }: Endpoint): object {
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
