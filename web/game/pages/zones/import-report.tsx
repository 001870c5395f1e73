/** What became of the blocks of a Minecraft file that has been imported. */

import type { Schemas } from "@hexshard/sdk";
import { Fold, Row, Section } from "../ui/parts.tsx";
import { counted } from "../ui/words.ts";

interface Entry {
  name: string;
  count: number;
  by?: string;
}

function Names({ title, entries }: { title: string; entries: Entry[] }) {
  if (entries.length === 0) return null;
  const total = entries.reduce((sum, { count }) => sum + count, 0);
  return (
    <Fold title={`${title}: ${counted(total, "block")}`}>
      <ul class="rows">
        {entries.map(({ name, by, count }) => (
          <Row key={`${name} ${by}`} title={by ? `${name} → ${by}` : name}>
            {count.toLocaleString("en")}
          </Row>
        ))}
      </ul>
    </Fold>
  );
}

/** Shows nothing for a file whose every block went in as it was. */
export function ImportReport({ report }: { report: Schemas["ImportReport"] }) {
  const { in_file, replaced, left_out, unknown, lacking } = report;
  if (replaced.length + left_out.length === 0) return null;
  const lacks = lacking.length > 0 ? ` This game lacks blocks of these sorts: ${lacking.join(", ")}.` : "";
  return (
    <Section title="The last import" hint={`The file has ${counted(in_file, "block")} in all.${lacks}`}>
      <Names title="Replaced" entries={replaced} />
      <Names title="Left out" entries={left_out} />
      <Names title="Unknown, so guessed" entries={unknown} />
    </Section>
  );
}
