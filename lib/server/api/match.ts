import { unescape } from "node:querystring";
import { endpointList, isPathParameter, PATH_PARAMETERS, type ListedEndpoint } from "./endpoints";

export interface Match {
  endpoint: ListedEndpoint;
  params: Record<string, string>;
}

/** The endpoints at a path, one for each method. */
export function endpointsAt(pathname: string): Match[] {
  const segments = pathname.split("/");
  return endpointList.flatMap((endpoint) => {
    const params = paramsOf(endpoint.path.split("/"), segments);
    return params ? [{ endpoint, params }] : [];
  });
}

function paramsOf(pattern: string[], segments: string[]): Match["params"] | undefined {
  if (pattern.length !== segments.length) return undefined;
  const params: Match["params"] = {};
  for (const [index, part] of pattern.entries()) {
    const segment = segments[index];
    const name = part.match(/^\{(.+)\}$/)?.[1] ?? "";
    if (segment && isPathParameter(name)) {
      params[name] = unescape(segment);
      if (!PATH_PARAMETERS[name].safeParse(params[name]).success) return undefined;
    } else if (segment !== part) return undefined;
  }
  return params;
}
