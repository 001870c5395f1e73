/** The player's account: its password, its logins and its data. */

import { type Client, type Schemas, unwrap } from "@hexshard/sdk";
import { forgetGuest, revokeGuestLogin } from "../../entry/guests.ts";
import { usePages } from "../context.ts";
import { download } from "../ui/download.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Load } from "../ui/loading.tsx";
import { Chip, Section } from "../ui/parts.tsx";

function startOver(client: Client): undefined {
  if (client.login) forgetGuest(client.login.player_id);
  client.login = undefined;
  location.reload();
}

async function logOutHere(client: Client, player: string): Promise<undefined> {
  await revokeGuestLogin(player);
  await client.logOut();
  location.reload();
}

export function AccountPage() {
  const { client } = usePages();
  return (
    <Load from={() => client.me()}>
      {(me) => (
        <>
          <h2>
            <bdi>{me.name}</bdi> {me.guest && <Chip tone="warning">guest</Chip>}
          </h2>
          {me.guest ? <Upgrade me={me} /> : <Password me={me} />}
          <Data />
        </>
      )}
    </Load>
  );
}

function Upgrade({ me }: { me: Schemas["Me"] }) {
  const { client } = usePages();
  return (
    <Section
      title="Keep this account"
      hint="Only this browser knows a guest. With a password you can log in anywhere and send credits, and you keep all that you have."
    >
      <Form
        label="Set a password"
        run={async ({ filled }) => {
          await client.upgrade(filled.raw("password"), filled.text("name"));
          return "Your account now has a password.";
        }}
      >
        <Field label="Name" name="name" defaultValue={me.name} maxLength={32} autocomplete="username" />
        <Field label="Password" name="password" type="password" autocomplete="new-password" />
      </Form>
    </Section>
  );
}

function Password({ me }: { me: Schemas["Me"] }) {
  const { client } = usePages();
  return (
    <>
      <Section title="Password" hint="Changing it logs out every other browser.">
        <Form
          label="Change password"
          clears
          run={async ({ filled }) => {
            await client.changePassword(filled.raw("current"), filled.raw("new"));
            return "Your password has changed.";
          }}
        >
          <input hidden readOnly autocomplete="username" defaultValue={me.name} />
          <Field label="Current password" name="current" type="password" autocomplete="current-password" />
          <Field label="New password" name="new" type="password" autocomplete="new-password" />
        </Form>
      </Section>
      <Section title="Log out">
        <div class="deeds">
          <Form label="Log out here" run={() => logOutHere(client, me.player_id)} />
          <Form
            label="Log out everywhere"
            ask="Every browser, this one too, will need your password again."
            run={({ api }) => api.POST("/api/me/logout").then(() => startOver(client))}
          />
        </div>
      </Section>
    </>
  );
}

function Data() {
  const { client } = usePages();
  return (
    <Section
      title="Your data"
      hint="To delete the account, first give away or archive your zones and let your leases end."
    >
      <div class="deeds">
        <Form
          label="Download my data"
          run={async ({ api }) =>
            download(await unwrap(api.GET("/api/me/export", { parseAs: "blob" })), "hexshard-account.json")
          }
        />
        <Form
          label="Delete my account"
          tone="danger"
          ask="Your name, bag and credits will be gone for good."
          run={({ api }) => api.DELETE("/api/me").then(() => startOver(client))}
        />
      </div>
    </Section>
  );
}
