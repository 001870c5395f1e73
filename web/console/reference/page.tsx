/** The API's routes, as the running server describes them. */

import "./reference.css";
import { unwrap } from "@hexshard/sdk";
import { SearchX } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { ROOT } from "../data/operator.ts";
import { choose, type Route } from "../data/route.ts";
import { counted } from "../ui/format.ts";
import { PageHeader } from "../ui/parts.tsx";
import { SearchBox } from "../ui/search.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { EndpointEntry } from "./endpoint.tsx";
import { type Endpoint, endpointsOf, type OpenApi } from "./openapi.ts";
import { Prose } from "./schema.tsx";

export function ReferencePage({ route }: { route: Route }) {
  const live = useLive((api) => unwrap<unknown>(api.GET("/openapi.json")) as Promise<OpenApi>, []);
  const search = route.query.search ?? "";
  const note =
    live.data && `${counted(endpointsOf(live.data).length, "route")}, version ${live.data.info.version}`;
  return (
    <>
      <PageHeader title="API" note={note}>
        <a href={new URL("openapi.json", ROOT).href} target="_blank" rel="noopener">
          openapi.json
        </a>
        <SearchBox
          label="Search routes"
          placeholder="Path or words"
          search={search}
          onSearch={(search) => choose({ search })}
        />
      </PageHeader>
      <Loaded live={live}>{(file) => <Subjects file={file} search={search} />}</Loaded>
    </>
  );
}

function Subjects({ file, search }: { file: OpenApi; search: string }) {
  const words = search.toLowerCase().split(/\s+/);
  const subjectOf = (endpoint: Endpoint) => endpoint.tags?.[0] ?? "other";
  const found = endpointsOf(file).filter(({ method, path, summary = "", description = "" }) =>
    words.every((word) => `${method} ${path} ${summary} ${description}`.toLowerCase().includes(word)),
  );
  if (found.length === 0) {
    return (
      <Empty icon={SearchX} title="No route matches">
        Search by method, path or description.
      </Empty>
    );
  }
  const used = found.map(subjectOf);
  const listed = file.tags?.map(({ name }) => name).filter((name) => used.includes(name)) ?? [];
  return (
    <>
      {[...new Set([...listed, ...used])].map((subject) => (
        <section key={subject} class="subject">
          <h2>{subject}</h2>
          <p class="dim">
            <Prose text={file.tags?.find(({ name }) => name === subject)?.description} />
          </p>
          <ul class="card">
            {found
              .filter((endpoint) => subjectOf(endpoint) === subject)
              .map((endpoint) => (
                <EndpointEntry key={endpoint.method + endpoint.path} endpoint={endpoint} file={file} />
              ))}
          </ul>
        </section>
      ))}
    </>
  );
}
