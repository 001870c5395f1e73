/** One zone, with a tab for each thing that the player may do there. */

import { unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { LandTab } from "../land/tab.tsx";
import { meet } from "../people/names.ts";
import { Load } from "../ui/loading.tsx";
import { Tabs } from "../ui/parts.tsx";
import { counted, dimensions } from "../ui/words.ts";
import { BuildsTab } from "./builds.tsx";
import { MembersTab } from "./members.tsx";
import { PlayersTab } from "./moderation.tsx";
import { RolesTab } from "./roles.tsx";
import { SettingsTab } from "./settings.tsx";
import { TexturesTab } from "./textures.tsx";
import { Visit, ZoneChips } from "./visit.tsx";
import { may, type Zone } from "../zone.ts";

function tabsOf(zone: Zone) {
  return [
    { name: "Land", Tab: LandTab, isShown: true },
    { name: "Players", Tab: PlayersTab, isShown: zone.access.can_enter },
    { name: "Members", Tab: MembersTab, isShown: may(zone, "manage_members", "invite") },
    { name: "Roles", Tab: RolesTab, isShown: may(zone, "manage_roles") },
    { name: "Textures", Tab: TexturesTab, isShown: may(zone, "manage_assets", "edit_zone") },
    { name: "Builds", Tab: BuildsTab, isShown: may(zone, "build_anywhere") },
    { name: "Settings", Tab: SettingsTab, isShown: may(zone, "edit_zone") },
  ].filter(({ isShown }) => isShown);
}

export function ZonePage({ id, tab }: { id: string; tab?: string }) {
  const { go } = usePages();
  return (
    <Load from={(api) => unwrap(api.GET("/api/zones/{id}", { params: { path: { id } } }))}>
      {(zone) => {
        meet([{ player_id: zone.owner_id, name: zone.owner_name }]);
        const tabs = tabsOf(zone);
        const { name, Tab } = tabs.find(({ name }) => name === tab) ?? tabs[0];
        return (
          <>
            <div class="heading">
              <div>
                <h2>
                  <bdi>{zone.name}</bdi> <ZoneChips zone={zone} />
                </h2>
                <p class="faint">
                  by <bdi>{zone.owner_name}</bdi> · {dimensions(zone.size)} ·{" "}
                  {zone.block_count.toLocaleString("en")} of {counted(zone.block_limit, "block")} · at{" "}
                  {zone.coord_x}, {zone.coord_y}
                </p>
                <p dir="auto">{zone.description}</p>
              </div>
              <Visit zone={zone} />
            </div>
            <Tabs
              label="This zone"
              names={tabs.map(({ name }) => name)}
              current={name}
              onPick={(tab) => go({ page: "zone", id, tab })}
            />
            <Tab zone={zone} />
          </>
        );
      }}
    </Load>
  );
}
