/** What an operator can do to a webhook. */

import { RotateCw, Send, SkipForward, Trash2 } from "lucide-preact";
import { choose } from "../data/route.ts";
import type { Webhook } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { counted } from "../ui/format.ts";

interface Props {
  webhook: Webhook;
  disabled?: boolean;
}

export function SendTest({ webhook: { id, url, pending } }: Props) {
  return (
    <Action
      icon={Send}
      label="Send a test"
      title="Send a test event?"
      run={async ({ api, headers }) => {
        await api.POST("/api/admin/webhooks/{id}/test", { params: { path: { id } }, headers });
        return "The test is on its way.";
      }}
    >
      <p>
        {url} gets an event with the topic <code>webhook.test</code>
        {pending > 0 ? `, after the ${counted(pending, "event")} in its queue.` : "."}
      </p>
    </Action>
  );
}

export function Retry({ webhook: { id, url }, disabled }: Props) {
  return (
    <Action
      icon={RotateCw}
      label="Retry now"
      title="Try again now?"
      disabled={disabled}
      run={async ({ api, headers }) => {
        await api.POST("/api/admin/webhooks/{id}/retry", { params: { path: { id } }, headers });
        return "Trying again.";
      }}
    >
      <p>The oldest waiting event goes to {url} at once. If it is taken, the rest follow in order.</p>
    </Action>
  );
}

export function Skip({ webhook: { id }, disabled }: Props) {
  return (
    <Action
      icon={SkipForward}
      label="Skip one"
      title="Skip the oldest waiting event?"
      once={`skip event ${id}`}
      disabled={disabled}
      run={async ({ api, headers }) => {
        await api.POST("/api/admin/webhooks/{id}/skip", { params: { path: { id } }, headers });
        return "The event has been dropped.";
      }}
    >
      <p>
        It is dropped and never sent. This is for one that the receiver keeps refusing, and that holds up the
        rest.
      </p>
    </Action>
  );
}

export function DeleteWebhook({ webhook: { id, url, pending } }: Props) {
  return (
    <Action
      icon={Trash2}
      label="Delete"
      title="Delete this webhook?"
      tone="danger"
      run={async ({ api, headers }) => {
        await api.DELETE("/api/admin/webhooks/{id}", { params: { path: { id } }, headers });
        choose({ id: undefined, page: undefined });
        return "The webhook has been deleted.";
      }}
    >
      <p>
        Nothing more goes to {url}. Its secret and its deliveries go for good
        {pending > 0 ? `, with ${counted(pending, "event")} not yet sent.` : "."}
      </p>
    </Action>
  );
}
