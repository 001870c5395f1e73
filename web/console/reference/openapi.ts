/** The parts of an OpenAPI 3.1 file that the reference shows, and how to read them. */

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  default?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema | boolean;
  prefixItems?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  format?: string;
}

export interface Body {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

export interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema?: Schema;
}

interface Operation {
  tags?: string[];
  summary?: string;
  description?: string;
  parameters?: Parameter[];
  requestBody?: Body;
  responses?: Record<string, Body>;
  security?: Record<string, unknown>[];
}

export interface OpenApi {
  info: { title: string; version: string };
  tags?: { name: string; description?: string }[];
  paths: Record<string, Record<string, Operation>>;
  components?: {
    schemas?: Record<string, Schema>;
    securitySchemes?: Record<string, { description?: string }>;
  };
}

export interface Endpoint extends Operation {
  method: string;
  path: string;
  /** The credentials of which a call needs one, in words. */
  callers: string[];
}

export function endpointsOf(file: OpenApi): Endpoint[] {
  return Object.entries(file.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
      callers: (operation.security ?? [])
        .flatMap(Object.keys)
        .map((name) => file.components?.securitySchemes?.[name]?.description ?? name),
    })),
  );
}

/** The last part of a `$ref`. */
function nameIn(reference: string): string {
  return reference.slice(reference.lastIndexOf("/") + 1);
}

/** The schema of an array's items or of a map's values. */
function elementOf({ items, prefixItems, additionalProperties }: Schema): Schema | undefined {
  return [items, prefixItems?.[0], additionalProperties].find((inner) => typeof inner === "object");
}

/** A type in a few words, as in `Server[]` or `string | null`. */
export function typeName(schema: Schema): string {
  if (schema.$ref) return nameIn(schema.$ref);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.oneOf) return [...new Set(schema.oneOf.map(typeName))].join(" | ");
  if (schema.allOf) return "object";
  const element = elementOf(schema);
  const named = (type: string) => {
    if (type === "array") return `${typeName(element ?? {})}[${schema.prefixItems?.length ?? ""}]`;
    if (type === "object" && element) return `map of ${typeName(element)}`;
    return type === "string" && schema.format === "date-time" ? "time" : type;
  };
  return [schema.type ?? "any"].flat().map(named).join(" | ");
}

/** What there is to say of a type beyond its name: its fields, its forms or its values. */
export function innerOf(schema: Schema, file: OpenApi, depth = 0): Schema {
  // A type may be made of itself.
  if (depth > 8) return {};
  const inner = (next: Schema) => innerOf(next, file, depth + 1);
  if (schema.$ref) return inner(file.components?.schemas?.[nameIn(schema.$ref)] ?? {});
  if (schema.allOf) {
    const parts = schema.allOf.map(inner);
    return {
      properties: Object.fromEntries(parts.flatMap((part) => Object.entries(part.properties ?? {}))),
      required: parts.flatMap((part) => part.required ?? []),
    };
  }
  const forms = schema.oneOf?.filter((form) => form.type !== "null");
  if (forms) return forms.length === 1 ? inner(forms[0]) : { ...schema, oneOf: forms };
  const element = schema.properties ? undefined : elementOf(schema);
  return element ? inner(element) : schema;
}
