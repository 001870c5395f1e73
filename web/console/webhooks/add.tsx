/** The form that adds a webhook, and the one showing of its secret. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { Check, Copy, Plus } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Action, useIncomplete } from "../ui/action.tsx";
import { ChecksField, ChoiceField, TextField } from "../ui/fields.tsx";

type Created = Schemas["CreatedWebhook"];

const PLATFORM_TOPICS = [
  ["player.signed_up", "Sign-ups"],
  ["player.banned", "Bans"],
  ["zone.purchased", "Zones bought"],
  ["credits.purchased", "Credits bought"],
  ["lease.evicted", "Evictions"],
  ["world.reset", "Resets"],
].map(([topic, title]) => [topic, title, topic] as const);

const topicsIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export function AddWebhook({ onAdded }: { onAdded(webhook: Created): void }) {
  return (
    <Action
      icon={Plus}
      label="Add webhook"
      title="Add a webhook"
      tone="primary"
      once="add webhook"
      run={async ({ api, answers, headers }) => {
        const body = {
          url: answers.text("url"),
          topics: [...new Set([...answers.all("topics"), ...topicsIn(answers.text("other_topics"))])],
          format: (["json", "discord"] as const).find((format) => format === answers.text("format")),
        };
        const webhook = await unwrap(api.POST("/api/admin/webhooks", { body, headers }));
        onAdded(webhook);
        return "The webhook has been added.";
      }}
    >
      <WebhookFields />
    </Action>
  );
}

function WebhookFields() {
  const [topics, setTopics] = useState<string[]>([]);
  const [others, setOthers] = useState("");
  useIncomplete(topics.length + topicsIn(others).length === 0);
  return (
    <>
      <TextField
        label="URL"
        name="url"
        inputMode="url"
        placeholder="https://"
        hint="Its path is not shown again."
        required
      />
      <div class="topics">
        <ChecksField
          label="The platform's topics"
          name="topics"
          options={PLATFORM_TOPICS}
          checked={topics}
          onChange={setTopics}
        />
      </div>
      <TextField
        label="Other topics"
        name="other_topics"
        hint="A game's own, with commas between. war.* takes all that start so, and * every topic."
        onInput={({ currentTarget }) => setOthers(currentTarget.value)}
      />
      <ChoiceField label="Format" name="format">
        <option value="auto">Discord for its URLs, else JSON</option>
        <option value="json">JSON</option>
        <option value="discord">Discord</option>
      </ChoiceField>
    </>
  );
}

export function Secret({ webhook: { url, secret }, onDone }: { webhook: Created; onDone(): void }) {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  useEffect(() => field.current?.scrollIntoView({ block: "nearest" }), []);

  async function copy() {
    field.current?.select();
    try {
      await navigator.clipboard.writeText(secret);
      setCopied(true);
    } catch {
      // A page that is not on HTTPS has no clipboard, and the selected text is copied by hand.
    }
  }

  return (
    <section class="card panel secret" aria-label="New secret">
      <div>
        <h2>Copy the secret now</h2>
        <p class="dim">
          It is shown only this once. With it, {url} can check that each request comes from this cluster.
        </p>
      </div>
      <div class="tools">
        <input
          ref={field}
          aria-label="Secret"
          value={secret}
          readOnly
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
        <button type="button" class="primary" onClick={copy}>
          {isCopied ? <Check /> : <Copy />}
          {isCopied ? "Copied" : "Copy"}
        </button>
        <button type="button" onClick={onDone}>
          Done
        </button>
      </div>
    </section>
  );
}
