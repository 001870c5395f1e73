/** A zone's uploaded files, and the blocks that wear its images. */

import { type Game, type Schemas, unwrap } from "@hexshard/sdk";
import { useEffect, useRef } from "preact/hooks";
import { painterOf } from "../../dom.ts";
import { labelOf, solidBlocks } from "../../kinds.ts";
import { fetchImage, IMAGE_SIDE } from "../../zone/images.ts";
import { usePages } from "../context.ts";
import { amended } from "../ui/changes.ts";
import { Check, Field, Group } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { List, Load } from "../ui/loading.tsx";
import { Chip, Fold, Row, Section } from "../ui/parts.tsx";
import { useProgress } from "../ui/progress.tsx";
import { fileSize } from "../ui/words.ts";
import { may, type OfZone } from "../zone.ts";

interface OfGame extends OfZone {
  /** The zone's, which need not be the one being played. */
  game: Game;
}

interface OfAsset extends OfZone {
  asset: Schemas["Asset"];
}

function blockLabel(game: Game, id: number): string {
  const block = game.block(id);
  return block ? labelOf(game, block) : `block ${id}`;
}

export function TexturesTab({ zone }: OfZone) {
  const { client, session } = usePages();
  const gameOfZone = async () =>
    zone.game_id === session.game.id ? session.game : client.game({ game: zone.game_id });
  return <Load from={gameOfZone}>{(game) => <Textures zone={zone} game={game} />}</Load>;
}

function Textures({ zone, game }: OfGame) {
  const { client } = usePages();
  const { track, bar } = useProgress("Saving…");
  return (
    <Section
      title="Textures"
      hint="An image can stand in for the look of any kind of block in this zone. Square ones fit best."
    >
      <List
        from={(api, page) =>
          unwrap(api.GET("/api/zones/{id}/assets", { params: { path: { id: zone.id }, query: { page } } }))
        }
        items={({ assets }) => assets}
        empty="Nothing has been uploaded yet."
      >
        {(asset) => <AssetRow key={asset.id} zone={zone} game={game} asset={asset} />}
      </List>
      {may(zone, "manage_assets") && (
        <Form
          label="Upload"
          clears
          run={async ({ filled }) => {
            const file = filled.file("image");
            await track((options) => client.uploadAsset(zone.id, file, { ...options, name: file.name }));
            return `${file.name} is uploaded.`;
          }}
        >
          <Field
            label="Image (PNG, JPEG, GIF or WebP)"
            name="image"
            type="file"
            accept="image/png,image/jpeg,image/gif,image/webp"
          />
          {bar}
        </Form>
      )}
    </Section>
  );
}

function wearersOf({ zone, asset }: OfAsset): number[] {
  return Object.keys(zone.textures)
    .filter((block) => zone.textures[block] === asset.id)
    .map(Number);
}

function AssetRow({ zone, game, asset }: OfAsset & OfGame) {
  const worn = wearersOf({ zone, asset }).map((block) => blockLabel(game, block));
  return (
    <Row
      title={asset.name ?? "Unnamed file"}
      chips={worn.map((name) => (
        <Chip key={name} tone="good">
          {name}
        </Chip>
      ))}
      about={`${asset.width ? `${asset.width} × ${asset.height}` : "Not an image"} · ${fileSize(asset.bytes)}`}
      more={asset.width && may(zone, "edit_zone") && <Wearers zone={zone} game={game} asset={asset} />}
    >
      {asset.width && <Thumbnail zone={zone} asset={asset} />}
      {may(zone, "manage_assets") && (
        <Form
          label="Delete"
          ask="Delete this file?"
          run={async ({ api, headers }) => {
            await api.DELETE("/api/zones/{id}/assets/{asset}", {
              params: { path: { id: zone.id, asset: asset.id } },
              headers,
            });
            return "The file is deleted.";
          }}
        />
      )}
    </Row>
  );
}

/** The server refuses a larger image as a texture, and it could take much memory to unpack. */
const LARGEST_SIDE = 2048;

function Thumbnail({ zone, asset }: OfAsset) {
  const { api } = usePages();
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (Math.max(asset.width ?? 0, asset.height ?? 0) > LARGEST_SIDE) return;
    fetchImage(api, zone.id, asset.id).then(
      (image) => image && canvas.current && painterOf(canvas.current).putImageData(image, 0, 0),
      // The row does without its picture.
      () => {},
    );
  }, [asset.id]);
  return <canvas ref={canvas} class="thumbnail" width={IMAGE_SIDE} height={IMAGE_SIDE} aria-hidden />;
}

function Wearers({ zone, game, asset }: OfAsset & OfGame) {
  const worn = wearersOf({ zone, asset });
  const offered = new Set([...solidBlocks(game).map(({ id }) => id), ...worn]);
  return (
    <Fold title="Use as a texture">
      <Form
        label="Save"
        shows={worn}
        run={async ({ api, before, filled, headers }) => {
          const params = { path: { id: zone.id } };
          const current = await unwrap(api.GET("/api/zones/{id}", { params }));
          const others = Object.entries(current.textures).filter(([, image]) => image !== asset.id);
          const wearers = wearersOf({ zone: current, asset }).map(String);
          const textures = Object.fromEntries([
            ...others,
            ...amended(wearers, before.all("block"), filled.all("block")).map((block) => [block, asset.id]),
          ]);
          await api.PATCH("/api/zones/{id}", { params, body: { textures }, headers });
          return "The textures are saved.";
        }}
      >
        <Group label="Blocks">
          {[...offered].map((id) => (
            <Check
              key={id}
              label={blockLabel(game, id)}
              name="block"
              value={String(id)}
              checked={worn.includes(id)}
            />
          ))}
        </Group>
      </Form>
    </Fold>
  );
}
