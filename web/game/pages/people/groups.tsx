/** The player's chat groups and their members, and invitations to others. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { Field } from "../ui/fields.tsx";
import { type Call, Form } from "../ui/form.tsx";
import { Load } from "../ui/loading.tsx";
import { Chip, Fold, Row, Section } from "../ui/parts.tsx";
import { counted } from "../ui/words.ts";
import { findPlayer } from "./names.ts";

type Group = Schemas["ChatGroup"];

function takeOut({ api, headers }: Call, id: string, player: string) {
  return api.DELETE("/api/groups/{id}/members/{player}", { params: { path: { id, player } }, headers });
}

export function GroupsPage() {
  const { client } = usePages();
  return (
    <>
      <Load from={() => client.chatGroups.list()}>
        {({ groups, invitations }) => (
          <>
            {invitations.length > 0 && (
              <Section title="Invitations">
                <ul class="rows">
                  {invitations.map((invitation) => (
                    <Invitation key={invitation.id} {...invitation} />
                  ))}
                </ul>
              </Section>
            )}
            <Section
              title="Chat groups"
              hint="Members hear each other in any world or zone. Choose a group with the button beside the chat line."
            >
              {groups.length === 0 ? (
                <p class="faint">You are in none yet.</p>
              ) : (
                <ul class="rows">
                  {groups.map((group) => (
                    <GroupRow key={group.id} group={group} />
                  ))}
                </ul>
              )}
            </Section>
          </>
        )}
      </Load>
      <Section title="Make a group">
        <Form
          label="Make"
          once="make chat group"
          clears
          run={async ({ api, filled, headers }) => {
            const body = { name: filled.text("name") };
            const { name } = await unwrap(api.POST("/api/groups", { body, headers }));
            return `You have made ${name}.`;
          }}
        >
          <Field label="Group's name" name="name" maxLength={32} />
        </Form>
      </Section>
    </>
  );
}

function Invitation({ id, name, invited_by }: Schemas["ChatGroupInvitation"]) {
  const { playerId } = usePages();
  return (
    <Row
      title={name}
      about={
        <>
          From <bdi>{invited_by.name}</bdi>
        </>
      }
    >
      <Form
        label="Join"
        tone="main"
        run={async ({ api, headers }) => {
          await api.POST("/api/groups/{id}/join", { params: { path: { id } }, headers });
          return `You have joined ${name}.`;
        }}
      />
      <Form
        label="Decline"
        run={(call) => takeOut(call, id, playerId).then(() => `You have declined ${name}.`)}
      />
    </Row>
  );
}

function GroupRow({ group }: { group: Group }) {
  const { playerId } = usePages();
  const { id, name, owner_id, members, invited } = group;
  const outlook =
    members.length > 1 ? "You will need an invitation to come back." : "The group ends with that.";
  return (
    <Row
      title={name}
      chips={owner_id === playerId && <Chip>yours</Chip>}
      about={counted(members.length, "member") + (invited.length > 0 ? `, ${invited.length} invited` : "")}
      more={
        <Fold title="Members and invitations">
          <ul class="rows">
            {[...members, ...invited].map((person) => (
              <Member key={person.player_id} group={group} person={person} />
            ))}
          </ul>
          <Form
            label="Invite"
            clears
            run={async ({ api, filled, headers }) => {
              const { player_id: player, name } = await findPlayer(api, filled.text("name"));
              await api.POST("/api/groups/{id}/invites", {
                params: { path: { id } },
                body: { player },
                headers,
              });
              return `You have invited ${name}.`;
            }}
          >
            <Field label="Player's name" name="name" maxLength={32} />
          </Form>
        </Fold>
      }
    >
      <Form
        label="Leave"
        ask={`Leave this group? ${outlook}`}
        run={(call) => takeOut(call, id, playerId).then(() => `You have left ${name}.`)}
      />
    </Row>
  );
}

function Member({ group, person }: { group: Group; person: Schemas["Person"] }) {
  const { playerId } = usePages();
  const { player_id: player, name } = person;
  const isInvited = group.invited.includes(person);
  const chip = isInvited ? (
    <Chip tone="warning">invited</Chip>
  ) : (
    player === group.owner_id && <Chip>owner</Chip>
  );
  return (
    <Row title={name} chips={chip}>
      {group.owner_id === playerId && player !== playerId && (
        <Form
          label={isInvited ? "Withdraw" : "Remove"}
          ask={isInvited ? undefined : `Remove ${name} from the group?`}
          run={(call) => takeOut(call, group.id, player).then(() => `${name} is out of ${group.name}.`)}
        />
      )}
    </Row>
  );
}
