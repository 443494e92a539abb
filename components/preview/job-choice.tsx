import { useQuery } from "@tanstack/react-query";
import { useId, type ReactNode } from "react";
import type { JobTemplates } from "@/lib/api/jobs";
import { OPTIONS } from "@/lib/api/options";
import { useApi } from "../api/use-api";
import { useRequest } from "./use-request";

/** Shown only where there is a Job that the person may use, or the link names one. */
export function JobChoice(): ReactNode {
  const id = useId();
  const api = useApi();
  const [{ options }, change] = useRequest();
  const { data } = useQuery({
    queryKey: ["job-templates", api.context],
    queryFn: ({ signal }) => api.get<JobTemplates>("/api/job-templates", {}, signal),
  });
  const templates = [...new Set([...(data?.templates ?? []), ...(options.jobFrom ? [options.jobFrom] : [])])];
  if (templates.length === 0) return null;
  return (
    <div className="grid min-w-0 gap-1">
      <label htmlFor={id} className="font-medium">
        {OPTIONS.jobFrom.label}
      </label>
      <select
        id={id}
        className="input"
        value={options.jobFrom ?? ""}
        onChange={({ target }) => change({ jobFrom: target.value || null })}
      >
        <option value="">{OPTIONS.jobFrom.unset}</option>
        {templates.map((template) => (
          <option key={template} value={template}>
            Job from {template}
          </option>
        ))}
      </select>
    </div>
  );
}
