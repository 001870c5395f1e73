/** Friends, the requests between players, and the way to a friend's side. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { Field } from "../ui/fields.tsx";
import { type Call, Form } from "../ui/form.tsx";
import { List } from "../ui/loading.tsx";
import { Chip, Row, Section } from "../ui/parts.tsx";
import { Blocked } from "./blocked.tsx";
import { findPlayer, meet } from "./names.ts";

const PARTINGS = { friends: "Remove", sent: "Withdraw", received: "Decline" };

async function ask({ api, headers }: Call, player: string): Promise<string> {
  const { name, status } = await unwrap(
    api.PUT("/api/friends/{player}", { params: { path: { player } }, headers }),
  );
  return status === "friends" ? `You and ${name} are friends.` : `You have asked ${name}.`;
}

export function FriendsPage() {
  return (
    <>
      <Section
        title="Friends"
        hint="Friends can enter each other's friends-only zones, and join the same instance."
      >
        <List
          from={(api, page) => unwrap(api.GET("/api/friends", { params: { query: { page } } }))}
          items={({ friends }) => meet(friends)}
          empty="You have no friends here yet."
        >
          {(friend) => <FriendRow key={friend.player_id} friend={friend} />}
        </List>
      </Section>
      <Section title="Add a friend">
        <Form
          label="Ask"
          clears
          run={async (call) => ask(call, (await findPlayer(call.api, call.filled.text("name"))).player_id)}
        >
          <Field label="Player's name" name="name" maxLength={32} />
        </Form>
      </Section>
      <Blocked />
    </>
  );
}

function FriendRow({
  friend: { player_id: player, name, status, zone_id: zone },
}: {
  friend: Schemas["Friend"];
}) {
  const { travel } = usePages();
  const about = {
    friends: zone ? undefined : "Not playing now",
    sent: "You have asked",
    received: "Asks to be your friend",
  };
  return (
    <Row title={name} chips={zone && <Chip tone="good">playing</Chip>} about={about[status]}>
      {zone && (
        <Form label="Join" tone="main" run={async () => void (await travel({ zone, friend: player }))} />
      )}
      {status === "received" && <Form label="Accept" tone="main" run={(call) => ask(call, player)} />}
      <Form
        label={PARTINGS[status]}
        ask={status === "friends" ? "End this friendship?" : undefined}
        run={async ({ api, headers }) => {
          await api.DELETE("/api/friends/{player}", { params: { path: { player } }, headers });
          return `${name} is off your list.`;
        }}
      />
    </Row>
  );
}
