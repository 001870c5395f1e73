/** One route: a line in the list, which opens to its parameters, its body and its replies. */

import { Badge } from "../ui/parts.tsx";
import { type Body, type Endpoint, type OpenApi, typeName } from "./openapi.ts";
import { Field, Fields, Fold, Prose } from "./schema.tsx";

const METHOD_COLOURS: Record<string, string | undefined> = {
  GET: "#6cb2ff",
  POST: "var(--accent)",
  PATCH: "var(--warning)",
  DELETE: "var(--danger)",
};

export function EndpointEntry({ endpoint, file }: { endpoint: Endpoint; file: OpenApi }) {
  const {
    method,
    path,
    summary,
    description,
    callers,
    parameters = [],
    requestBody,
    responses = {},
  } = endpoint;
  const line = (
    <>
      <Badge colour={METHOD_COLOURS[method]}>{method}</Badge> <code>{path}</code>
      <span class="about dim">
        <Prose text={summary} />
      </span>
    </>
  );
  return (
    <li class="endpoint">
      <Fold summary={line}>
        <div class="panel">
          {description && (
            <p>
              <Prose text={description} />
            </p>
          )}
          <section>
            <h3>Who may call it</h3>
            {callers.length === 0 ? (
              <p>Anyone.</p>
            ) : (
              <p>
                <code>Authorization: Bearer</code> with {callers.join(" or ").toLowerCase()}.
              </p>
            )}
          </section>
          {parameters.length > 0 && (
            <section>
              <h3>Parameters</h3>
              <ul class="fields">
                {parameters.map(({ name, in: place, required, description, schema }) => (
                  <Field
                    key={name}
                    name={name}
                    schema={{ ...schema, description }}
                    file={file}
                    note={required ? place : `${place}, optional`}
                  />
                ))}
              </ul>
            </section>
          )}
          {requestBody && <BodySection title="Request" body={requestBody} file={file} />}
          {Object.entries(responses).map(([status, reply]) => (
            <BodySection
              key={status}
              title={status === "default" ? "Any other reply" : `Reply ${status}`}
              body={reply}
              file={file}
            />
          ))}
        </div>
      </Fold>
    </li>
  );
}

function BodySection({ title, body, file }: { title: string; body: Body; file: OpenApi }) {
  const { description, content = {} } = body;
  return (
    <section>
      <h3>{title}</h3>
      {description && (
        <p>
          <Prose text={description} />
        </p>
      )}
      {Object.entries(content).map(([mediaType, { schema }]) => (
        <div key={mediaType}>
          {schema && <code class="type">{typeName(schema)} </code>}
          <small>{mediaType}</small>
          {schema && <Fields schema={schema} file={file} />}
        </div>
      ))}
    </section>
  );
}
