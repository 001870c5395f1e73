/** Builds in and out of a zone. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { usePages } from "../context.ts";
import { download } from "../ui/download.ts";
import { Cell, Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Section } from "../ui/parts.tsx";
import { useProgress } from "../ui/progress.tsx";
import { counted } from "../ui/words.ts";
import type { OfZone } from "../zone.ts";
import { ImportReport } from "./import-report.tsx";

export function BuildsTab({ zone }: OfZone) {
  const { client } = usePages();
  const { track, bar } = useProgress("Placing the blocks…");
  const [report, setReport] = useState<Schemas["ImportReport"]>();
  return (
    <>
      <Section
        title="Import"
        hint="A .vox, .schem, .schematic, .litematic or .nbt file goes in whole or not at all, over any blocks in its way."
      >
        <Form
          label="Import"
          run={async ({ filled }) => {
            const [x, y, z] = filled.triple("at");
            setReport(undefined);
            const { blocks, min, max, report } = await track((options) =>
              client.importBuild(zone.id, filled.file("build"), { ...options, at: { x, y, z } }),
            );
            setReport(report);
            return `${counted(blocks, "block")} imported, from ${min.join(", ")} to ${max.join(", ")}.`;
          }}
        >
          <Field label="File" name="build" type="file" accept=".vox,.schem,.schematic,.litematic,.nbt" />
          <Cell label="Lowest corner" name="at" at={[0, 0, 0]} size={zone.size} />
          {bar}
        </Form>
      </Section>
      {report && <ImportReport report={report} />}
      <Section title="Export" hint="All of the zone's blocks, for MagicaVoxel or for another zone.">
        <Form
          label="Download .vox"
          run={async ({ api }) => {
            const file = await unwrap(
              api.GET("/api/zones/{id}/export", { params: { path: { id: zone.id } }, parseAs: "blob" }),
            );
            return download(file, `zone-${zone.id}.vox`);
          }}
        />
      </Section>
    </>
  );
}
