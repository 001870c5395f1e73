/** The players whom the player does not want to hear. */

import { usePages } from "../context.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Load } from "../ui/loading.tsx";
import { Row, Section } from "../ui/parts.tsx";
import { findPlayer } from "./names.ts";

export function Blocked() {
  const { blockList } = usePages().client;
  return (
    <Section
      title="Blocked players"
      hint="Their chat, whispers, invitations and friend requests do not reach you, and a friendship ends. They are not told."
    >
      <Load from={() => blockList.list()}>
        {(people) =>
          people.length > 0 && (
            <ul class="rows">
              {people.map(({ player_id, name }) => (
                <Row key={player_id} title={name}>
                  <Form
                    label="Unblock"
                    run={async () => {
                      await blockList.remove(player_id);
                      return `You hear ${name} again.`;
                    }}
                  />
                </Row>
              ))}
            </ul>
          )
        }
      </Load>
      <Form
        label="Block"
        tone="danger"
        clears
        run={async ({ api, filled }) => {
          const { name } = await blockList.add((await findPlayer(api, filled.text("name"))).player_id);
          return `You no longer hear ${name}.`;
        }}
      >
        <Field label="Name to block" name="name" maxLength={32} />
      </Form>
    </Section>
  );
}
