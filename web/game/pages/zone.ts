/** An owned zone as the pages know it, and the words for its choices. */

import type { Schemas } from "@hexshard/sdk";

export type Zone = Schemas["Zone"];
export type Permission = Schemas["Permission"];

export interface OfZone {
  zone: Zone;
}

export const VISIBILITIES: Record<Zone["visibility"], string> = {
  public: "Everyone",
  friends_only: "Friends and the invited",
  invite_only: "The invited",
  private: "Members only",
};

export const PERMISSIONS: Record<Permission, string> = {
  build: "Build",
  build_anywhere: "Build anywhere, import, export",
  invite: "Invite",
  moderate: "Moderate",
  manage_members: "Manage members",
  manage_roles: "Manage roles",
  manage_land: "Let land",
  manage_assets: "Upload files",
  edit_zone: "Change settings",
};

/** Whether the player has any of these. */
export function may(zone: Zone, ...permissions: Permission[]): boolean {
  return permissions.some((permission) => zone.access.permissions.includes(permission));
}
