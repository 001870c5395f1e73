/** Builds in and out of a zone. */

import { unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { download } from "../ui/download.ts";
import { Cell, Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Section } from "../ui/parts.tsx";
import { useProgress } from "../ui/progress.tsx";
import { counted } from "../ui/words.ts";
import type { OfZone } from "../zone.ts";

export function BuildsTab({ zone }: OfZone) {
  const { client } = usePages();
  const { track, bar } = useProgress("Placing the blocks…");
  return (
    <>
      <Section
        title="Import"
        hint="A MagicaVoxel .vox or Sponge .schem file goes in whole or not at all, over any blocks in its way."
      >
        <Form
          label="Import"
          run={async ({ filled }) => {
            const [x, y, z] = filled.triple("at");
            const { blocks, min, max } = await track((options) =>
              client.importBuild(zone.id, filled.file("build"), { ...options, at: { x, y, z } }),
            );
            return `${counted(blocks, "block")} imported, from ${min.join(", ")} to ${max.join(", ")}.`;
          }}
        >
          <Field label="File" name="build" type="file" accept=".vox,.schem" />
          <Cell label="Lowest corner" name="at" at={[0, 0, 0]} size={zone.size} />
          {bar}
        </Form>
      </Section>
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
