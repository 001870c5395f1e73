/** The player's leases, the notices about them, and what they leave behind. */

import { unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { Builders, describeLease, LeaseDeeds } from "../land/lease.tsx";
import { download } from "../ui/download.ts";
import { Form } from "../ui/form.tsx";
import { List, Load } from "../ui/loading.tsx";
import { Chip, Problem, Row } from "../ui/parts.tsx";
import { counted, credits, moment } from "../ui/words.ts";

const LARGEST_PAGE = 50;

export function Overdue() {
  return (
    <Load from={(api) => unwrap(api.GET("/api/me/leases", { params: { query: { limit: LARGEST_PAGE } } }))}>
      {({ leases }) => {
        const owed = leases.reduce((sum, lease) => sum + lease.owed, 0);
        return (
          owed > 0 && (
            <Problem>You owe {credits(owed)} in rent. Pay under Leases, or you will be evicted.</Problem>
          )
        );
      }}
    </Load>
  );
}

export function Leases() {
  const { go } = usePages();
  return (
    <List
      from={(api, page) => unwrap(api.GET("/api/me/leases", { params: { query: { page } } }))}
      items={({ leases }) => leases}
      empty="You rent no land. A zone's Land tab shows what it has to let."
    >
      {(lease) => (
        <Row
          key={lease.id}
          title={lease.sub_zone_name}
          chips={lease.status === "grace" && <Chip tone="warning">overdue</Chip>}
          about={describeLease(lease)}
          more={<Builders lease={lease} />}
        >
          <button
            type="button"
            class="plain"
            onClick={() => go({ page: "zone", id: lease.zone_id, tab: "Land" })}
          >
            Its zone
          </button>
          <LeaseDeeds lease={lease} />
        </Row>
      )}
    </List>
  );
}

function ArchiveDownload({ id }: { id: string }) {
  return (
    <Form
      label="Download .vox"
      run={async ({ api }) => {
        const file = await unwrap(
          api.GET("/api/archives/{id}", { params: { path: { id } }, parseAs: "blob" }),
        );
        return download(file, `archive-${id}.vox`);
      }}
    />
  );
}

export function Notices() {
  return (
    <List
      from={(api, page) => unwrap(api.GET("/api/me/notices", { params: { query: { page } } }))}
      items={({ notices }) => notices}
      empty="There is no news about your leases."
    >
      {({ at, kind, lease_id, text, archive_id }) => (
        <Row key={at + kind + lease_id} title={moment(at)} about={text}>
          {archive_id && <ArchiveDownload id={archive_id} />}
        </Row>
      )}
    </List>
  );
}

export function Archives() {
  return (
    <List
      from={(api, page) => unwrap(api.GET("/api/me/archives", { params: { query: { page } } }))}
      items={({ archives }) => archives}
      empty="When a lease ends, what you built there is kept here."
    >
      {({ id, at, sub_zone_name, block_count, evicted }) => (
        <Row
          key={id}
          title={sub_zone_name}
          chips={evicted && <Chip tone="warning">evicted</Chip>}
          about={`${counted(block_count, "block")} · ${moment(at)}`}
        >
          <ArchiveDownload id={id} />
        </Row>
      )}
    </List>
  );
}
