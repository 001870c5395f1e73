/** The webhooks, each with how its deliveries stand. */

import "./webhooks.css";
import { type Schemas, unwrap } from "@hexshard/sdk";
import { Webhook as WebhookIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLive } from "../data/live.ts";
import { linkTo, type Route } from "../data/route.ts";
import type { Webhook } from "../data/types.ts";
import { age, counted, moment, whole } from "../ui/format.ts";
import { Badge, Fact, PageHeader } from "../ui/parts.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { DeleteWebhook, Retry, SendTest, Skip } from "./actions.tsx";
import { AddWebhook, Secret } from "./add.tsx";
import { Deliveries } from "./deliveries.tsx";

export function WebhooksPage({ route }: { route: Route }) {
  const live = useLive(async (api) => (await unwrap(api.GET("/api/admin/webhooks"))).webhooks, [], 2000);
  const [added, setAdded] = useState<Schemas["CreatedWebhook"][]>([]);
  const chosen = live.data?.find(({ id }) => id === route.query.id);
  return (
    <>
      <PageHeader title="Webhooks" note={live.data && counted(live.data.length, "webhook")}>
        <AddWebhook onAdded={(webhook) => setAdded((others) => [...others, webhook])} />
      </PageHeader>
      {added.map((webhook) => (
        <Secret
          key={webhook.id}
          webhook={webhook}
          onDone={() => setAdded(added.filter((other) => other !== webhook))}
        />
      ))}
      <Loaded live={live}>
        {(webhooks) =>
          chosen ? (
            <>
              <a href={linkTo("webhooks")}>All webhooks</a>
              <Card key={chosen.id} webhook={chosen} isChosen />
              <Deliveries key={`${chosen.id} deliveries`} id={chosen.id} route={route} />
            </>
          ) : webhooks.length > 0 ? (
            webhooks.map((webhook) => <Card key={webhook.id} webhook={webhook} />)
          ) : (
            <Empty icon={WebhookIcon} title="No webhooks">
              A webhook sends sign-ups, bans, purchases or a game's own events to your server, or to a Discord
              channel.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function State({ webhook: { last_error, pending, last_success_at } }: { webhook: Webhook }) {
  if (last_error !== null && pending > 0) return <Badge colour="var(--danger)">failing</Badge>;
  if (pending > 0) return <Badge colour="var(--warning)">sending</Badge>;
  return last_success_at && last_error === null ? (
    <Badge colour="var(--accent)">working</Badge>
  ) : (
    <Badge>idle</Badge>
  );
}

function Card({ webhook, isChosen = false }: { webhook: Webhook; isChosen?: boolean }) {
  const { id, url, topics, format, pending, dropped, last_success_at, last_error, next_attempt_at } = webhook;
  const isStuck = last_error !== null && pending > 0;
  return (
    <section class="card panel webhook" aria-label={`Webhook ${id}`}>
      <header>
        <h2>{url}</h2>
        <code class="dim">{id}</code>
        <State webhook={webhook} />
        <p class="badges">
          {topics.map((topic) => (
            <Badge key={topic}>{topic === "*" ? "every topic" : topic}</Badge>
          ))}
        </p>
      </header>
      <dl class="figures">
        <Fact name="Waiting">{whole(pending)}</Fact>
        <Fact name="Dropped">{whole(dropped)}</Fact>
        <Fact name="Last delivered">{last_success_at ? `${age(last_success_at)} ago` : "never"}</Fact>
        <Fact name="Format">{format === "discord" ? "Discord" : "JSON"}</Fact>
      </dl>
      {last_error !== null && (
        <Problem>
          Last error: {last_error}.{next_attempt_at && ` It tries again on ${moment(next_attempt_at)}.`}
        </Problem>
      )}
      <footer>
        {!isChosen && <a href={linkTo("webhooks", { id })}>Deliveries</a>}
        <div class="actions">
          <SendTest webhook={webhook} />
          <Retry webhook={webhook} disabled={!isStuck} />
          <Skip webhook={webhook} disabled={!isStuck} />
          <DeleteWebhook webhook={webhook} />
        </div>
      </footer>
    </section>
  );
}
