/** Finding a zone to visit. */

import { type Api, unwrap } from "@hexshard/sdk";
import { useEffect, useState } from "preact/hooks";
import { travelHome } from "../../address.ts";
import { usePages } from "../context.ts";
import { Choice, Field, Filled } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { List, Load } from "../ui/loading.tsx";
import { Row } from "../ui/parts.tsx";
import { counted } from "../ui/words.ts";
import { Visit, ZoneChips } from "./visit.tsx";

const TYPING_MS = 250;
const SORTS = Object.entries({ popular: "Popular", newest: "Newest", name: "Name", near: "Nearest" });
const OWNERS = Object.entries({ "": "Anyone", mine: "Me" });

type Query = ReturnType<typeof queryIn>;

function queryIn(filled: Filled) {
  return {
    search: filled.text("search") || undefined,
    size_tier: filled.text("tier") || undefined,
    sort: filled.text("sort"),
    mine: filled.text("owner") === "mine" || undefined,
    near_x: Math.round(filled.number("x")),
    near_y: Math.round(filled.number("y")),
  };
}

const findZones = (api: Api, query: Partial<Query>, page: number) =>
  unwrap(api.GET("/api/zones", { params: { query: { ...query, page } } }));

export function DirectoryPage() {
  const { go, session, travel } = usePages();
  const [typed, setTyped] = useState<Partial<Query>>({ sort: "popular" });
  const [query, setQuery] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <>
      <div class="heading">
        <h2>Zones</h2>
        {session.place.kind === "owned" && (
          <>
            <button
              type="button"
              class="plain"
              onClick={() => go({ page: "zone", id: session.place.zoneId })}
            >
              This zone
            </button>
            <Form label="Back to the world" run={async () => void (await travelHome(travel))} />
          </>
        )}
        <button type="button" class="main" onClick={() => go({ page: "buy" })}>
          Buy a zone
        </button>
      </div>
      <Filters isNear={typed.sort === "near"} onChange={setTyped} />
      <List
        from={(api, page) => findZones(api, query, page)}
        inputs={[query]}
        items={({ zones }) => zones}
        empty="No zone that you may see matches."
      >
        {(zone) => (
          <Row
            key={zone.id}
            title={zone.name}
            chips={<ZoneChips zone={zone} />}
            about={
              <>
                by <bdi>{zone.owner_name}</bdi> · {counted(zone.block_count, "block")} ·{" "}
                {counted(zone.visits, "visit")}
                <bdi class="summary">{zone.description}</bdi>
              </>
            }
          >
            <button type="button" class="plain" onClick={() => go({ page: "zone", id: zone.id })}>
              {zone.access.is_owner ? "Manage" : "Details"}
            </button>
            <Visit zone={zone} />
          </Row>
        )}
      </List>
    </>
  );
}

function Filters({ isNear, onChange }: { isNear: boolean; onChange(query: Query): void }) {
  const params = { query: { game: usePages().session.game.id } };
  return (
    <Load from={(api) => unwrap(api.GET("/api/tiers", { params }))}>
      {({ tiers }) => (
        <form
          class="filters"
          role="search"
          onSubmit={(event) => event.preventDefault()}
          onInput={(event) => onChange(queryIn(new Filled(event.currentTarget)))}
        >
          <Field label="Search" name="search" type="search" required={false} maxLength={64} />
          <Choice
            label="Size"
            name="tier"
            options={[["", "Any"], ...tiers.map(({ name }) => [name, name] as const)]}
          />
          <Choice label="Owner" name="owner" options={OWNERS} />
          <Choice label="Sort by" name="sort" options={SORTS} />
          {isNear && (
            <>
              <Field label="Near map x" name="x" type="number" defaultValue={0} />
              <Field label="Near map y" name="y" type="number" defaultValue={0} />
            </>
          )}
        </form>
      )}
    </Load>
  );
}
