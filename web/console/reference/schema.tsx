/** A body's fields, as a tree that opens on demand. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { innerOf, type OpenApi, type Schema, typeName } from "./openapi.ts";

/** A description, of whose Markdown only the code spans need marking. */
export function Prose({ text = "" }: { text?: string }) {
  return (
    <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>
  );
}

interface FoldProps {
  summary: ComponentChildren;
  children: ComponentChildren;
}

/** Draws its children only while it is open, so that a recursive type has an end. */
export function Fold({ summary, children }: FoldProps) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

export function Fields({ schema, file }: { schema: Schema; file: OpenApi }) {
  const { properties = {}, required = [], oneOf = [] } = innerOf(schema, file);
  return (
    <ul class="fields">
      {Object.entries(properties).map(([name, field]) => (
        <Field
          key={name}
          name={name}
          schema={field}
          file={file}
          note={required.includes(name) ? "" : "optional"}
        />
      ))}
      {oneOf.map((form, index) => (
        <Field
          key={index}
          name={index === 0 ? "either" : "or"}
          schema={form}
          file={file}
          note={tagOf(form)}
        />
      ))}
    </ul>
  );
}

/** What tells one form of a type from the others: its one field's name, or its fixed value. */
function tagOf({ properties = {} }: Schema): string {
  const names = Object.keys(properties);
  const fixed = Object.values(properties).find((field) => field.enum?.length === 1);
  return names.length === 1 && !fixed ? names[0] : String(fixed?.enum?.[0] ?? "");
}

interface FieldProps {
  name: string;
  schema: Schema;
  file: OpenApi;
  note: string;
}

export function Field({ name, schema, file, note }: FieldProps) {
  const inner = innerOf(schema, file);
  const opens = Boolean(inner.properties ?? inner.oneOf);
  const line = (
    <>
      <code>{name}</code>
      <code class="type">{typeName(schema.$ref && !opens && inner.enum ? inner : schema)}</code>
      {note && <small>{note}</small>}
      {["string", "number", "boolean"].includes(typeof schema.default) && schema.default !== "" && (
        <small>default {JSON.stringify(schema.default)}</small>
      )}
      <span class="about dim">
        <Prose text={schema.description ?? schema.oneOf?.find((form) => form.$ref)?.description} />
      </span>
    </>
  );
  return (
    <li>
      {opens ? (
        <Fold summary={line}>
          <Fields schema={schema} file={file} />
        </Fold>
      ) : (
        <div>{line}</div>
      )}
    </li>
  );
}
