/** A zone's sub-zones: renting one, and drawing and changing them. */

import { type Api, type Schemas, unwrap, type Vec3 } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { usePages } from "../context.ts";
import { meetNeighbours, nameOf } from "../people/names.ts";
import { changedFields } from "../ui/changes.ts";
import { Cell, Choice, Field, type Filled, type Triple } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { List } from "../ui/loading.tsx";
import { Chip, Fold, Row, Section } from "../ui/parts.tsx";
import { credits, dimensions } from "../ui/words.ts";
import { may, type OfZone, type Zone } from "../zone.ts";
import { Builders, describeLease, LeaseDeeds, PERIODS, priceOf } from "./lease.tsx";

type SubZone = Schemas["SubZone"];
type Offer = Schemas["NewSubZone"];

const PAGE = 20;
const FIRST_OFFER: Offer = { name: "", min: [0, 0, 0], max: [15, 15, 15], rent: 10, period: "weekly" };

async function listLand(api: Api, zone: Zone, page: number) {
  await meetNeighbours(api, zone.access.can_enter ? zone.id : undefined);
  const params = { path: { id: zone.id }, query: { page, limit: PAGE } };
  return unwrap(api.GET("/api/zones/{id}/sub-zones", { params }));
}

export function LandTab({ zone }: OfZone) {
  return (
    <>
      <Section
        title="Sub-zones"
        hint="In the game a frame is green where you may build, yellow if it is for rent, and red if someone else rents it."
      >
        <List
          from={(api, page) => listLand(api, zone, page)}
          items={({ sub_zones }) => sub_zones}
          empty="This zone has no land to let."
        >
          {(subZone) => <SubZoneRow key={subZone.id} zone={zone} subZone={subZone} />}
        </List>
      </Section>
      {may(zone, "manage_land") && <Draw zone={zone} />}
    </>
  );
}

function SubZoneRow({ zone, subZone }: OfZone & { subZone: SubZone }) {
  const { name, min, max, lease } = subZone;
  const { playerId } = usePages();
  const [isTenant, isManager] = [lease?.tenant_id === playerId, may(zone, "manage_land")];
  const tenant = lease && (isTenant ? "you" : nameOf(lease.tenant_id));
  const chip = (
    <Chip tone={lease ? (isTenant ? "good" : undefined) : "warning"}>
      {lease ? `rented by ${tenant}` : "for rent"}
    </Chip>
  );
  const about = (
    <>
      {lease && (isTenant || isManager) ? describeLease(lease) : priceOf(subZone)}
      <br />
      {dimensions(max.map((high, axis) => high - min[axis] + 1))}, from {min.join(", ")}
    </>
  );
  const more =
    lease && isTenant ? <Builders lease={lease} /> : isManager && <Change zone={zone} subZone={subZone} />;
  return (
    <Row title={name} chips={chip} about={about} more={more}>
      {!lease && zone.owner_id !== playerId && <Rent subZone={subZone} />}
      {lease && (isTenant || isManager) && <LeaseDeeds lease={lease} />}
    </Row>
  );
}

function Rent({ subZone: { id, name, rent, period } }: { subZone: SubZone }) {
  return (
    <Form
      label="Rent"
      tone="main"
      ask={`Pay ${credits(rent)} now, and again once ${PERIODS[period]} until you stop it?`}
      run={async ({ api, headers }) => {
        await api.POST("/api/sub-zones/{id}/lease", {
          params: { path: { id } },
          body: { rent, period },
          headers,
        });
        return `You now rent ${name}, and may build there.`;
      }}
    />
  );
}

function OfferFields({ zone, offer, hasBox }: OfZone & { offer: Offer; hasBox: boolean }) {
  return (
    <>
      <Field label="Name" name="name" defaultValue={offer.name} maxLength={64} />
      <Field label="Rent in credits" name="rent" type="number" min={1} defaultValue={offer.rent} />
      <Choice label="Paid once" name="period" options={Object.entries(PERIODS)} chosen={offer.period} />
      {hasBox && (
        <div key={[offer.min, offer.max].join()} class="corners">
          <Cell label="First corner" name="a" at={offer.min} size={zone.size} />
          <Cell label="Opposite corner" name="b" at={offer.max} size={zone.size} />
        </div>
      )}
    </>
  );
}

function termsIn(filled: Filled) {
  return {
    name: filled.text("name"),
    rent: filled.number("rent"),
    period: filled.text<Offer["period"]>("period"),
  };
}

/** The two corners may be any opposite pair. */
function boxIn(filled: Filled) {
  const [a, b] = [filled.triple("a"), filled.triple("b")];
  return { min: a.map((at, axis) => Math.min(at, b[axis])), max: a.map((at, axis) => Math.max(at, b[axis])) };
}

function Draw({ zone }: OfZone) {
  const { session, drawBox } = usePages();
  const [offer, setOffer] = useState(FIRST_OFFER);
  const triple = ({ x, y, z }: Vec3): Triple => [x, y, z];
  async function pick(button: HTMLElement) {
    const box = await drawBox();
    if (box) setOffer({ ...offer, min: triple(box.min), max: triple(box.max) });
    button.closest("section")?.scrollIntoView();
  }
  return (
    <Section
      title="Draw a sub-zone"
      hint="Only its tenant and the zone's owner and admins build inside it. The owner gets 95% of the rent."
    >
      {session.place.zoneId === zone.id ? (
        <div class="deeds">
          <button type="button" class="plain" onClick={(event) => pick(event.currentTarget)}>
            Pick corners in the game
          </button>
        </div>
      ) : (
        <p class="faint">Visit the zone to pick the corners in the game, or type them here.</p>
      )}
      <Form
        label="Create sub-zone"
        clears
        run={async ({ api, filled, headers }) => {
          const body = { ...termsIn(filled), ...boxIn(filled) };
          await api.POST("/api/zones/{id}/sub-zones", { params: { path: { id: zone.id } }, body, headers });
          return `${body.name} is up for rent.`;
        }}
      >
        <OfferFields zone={zone} offer={offer} hasBox />
      </Form>
    </Section>
  );
}

function Change({ zone, subZone }: OfZone & { subZone: SubZone }) {
  const params = { path: { id: subZone.id } };
  const isVacant = !subZone.lease;
  const offerIn = (filled: Filled) => ({ ...termsIn(filled), ...(isVacant ? boxIn(filled) : {}) });
  return (
    <Fold title="Change">
      {!isVacant && <p class="faint">A new price holds from the next lease.</p>}
      <Form
        label="Save"
        shows={[subZone.name, subZone.rent, subZone.period, subZone.min, subZone.max, isVacant]}
        run={async ({ api, before, filled, headers }) => {
          const body = changedFields(offerIn(before), offerIn(filled));
          const { name } = await unwrap(api.PATCH("/api/sub-zones/{id}", { params, body, headers }));
          return `${name} is saved.`;
        }}
      >
        <OfferFields zone={zone} offer={subZone} hasBox={isVacant} />
      </Form>
      {isVacant && (
        <Form
          label="Remove"
          tone="danger"
          ask="Remove this sub-zone? Its blocks stay."
          run={async ({ api, headers }) => {
            await api.DELETE("/api/sub-zones/{id}", { params, headers });
            return `${subZone.name} is removed.`;
          }}
        />
      )}
    </Fold>
  );
}
