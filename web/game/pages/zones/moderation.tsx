/** Who is in a zone, and what its moderators can do about them. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { meet } from "../people/names.ts";
import { Form } from "../ui/form.tsx";
import { List } from "../ui/loading.tsx";
import { Chip, Row, Section } from "../ui/parts.tsx";
import { liftMark, Marked, putMark } from "./marked.tsx";
import { Rollbacks } from "./rollbacks.tsx";
import { may, type OfZone } from "../zone.ts";

export function PlayersTab({ zone }: OfZone) {
  return (
    <>
      <Section title="Inside now">
        <List
          from={(api, page) =>
            unwrap(api.GET("/api/zones/{id}/players", { params: { path: { id: zone.id }, query: { page } } }))
          }
          items={({ players }) => meet(players)}
          empty="Nobody is inside."
        >
          {(player) => <Occupant key={player.player_id} zone={zone} player={player} />}
        </List>
      </Section>
      {may(zone, "moderate") && (
        <>
          <Marked zone={zone} mark="bans" />
          <Marked zone={zone} mark="mutes" />
          <Rollbacks zone={zone} />
        </>
      )}
    </>
  );
}

function Occupant({ zone, player }: OfZone & { player: Schemas["Occupant"] }) {
  const { player_id, name, muted, is_owner, can_moderate } = player;
  const isSelf = player_id === usePages().playerId;
  const chips = (
    <>
      {can_moderate && <Chip>{is_owner ? "owner" : "moderator"}</Chip>}
      {muted && <Chip tone="warning">muted</Chip>}
    </>
  );
  return (
    <Row title={name} chips={chips}>
      {may(zone, "moderate") && !isSelf && !is_owner && (
        <>
          <Form
            label={muted ? "Unmute" : "Mute"}
            run={(call) => (muted ? liftMark : putMark)(call, zone, "mutes", player_id)}
          />
          <Form
            label="Kick"
            ask="They can come back."
            run={async ({ api, headers }) => {
              await api.POST("/api/zones/{id}/kick", {
                params: { path: { id: zone.id } },
                body: { player_id },
                headers,
              });
              return `${name} is put out.`;
            }}
          />
          <Form
            label="Ban"
            tone="danger"
            ask="They cannot come back."
            run={(call) => putMark(call, zone, "bans", player_id)}
          />
        </>
      )}
    </Row>
  );
}
