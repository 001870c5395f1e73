/** Keeps the login of each guest of this browser. It is a guest's only way back in, so it outlasts a change of player. */

import { Client, type Login } from "@hexshard/sdk";
import { browserStorage } from "../preferences.ts";

export interface Guest {
  name: string;
  login: Login;
}

const KEY = `hexshard:guests:${new URL("./", location.href)}`;

function kept(): Login[] {
  try {
    return JSON.parse(browserStorage()?.getItem(KEY) ?? "[]").filter((login: Login) => login.player_id);
  } catch {
    return [];
  }
}

const others = (player: string | undefined) => kept().filter(({ player_id }) => player_id !== player);
const store = (logins: Login[]) => browserStorage()?.setItem(KEY, JSON.stringify(logins));

export const keepGuest = (login: Login): void => store([login, ...others(login.player_id)]);
export const forgetGuest = (player: string): void => store(others(player));

function clientOf(login: Login): Client {
  const client = new Client("./");
  client.login = login;
  return client;
}

/** For a guest who has a password now, and whose old login would otherwise still open the account. */
export async function revokeGuestLogin(player: string): Promise<void> {
  const login = kept().find(({ player_id }) => player_id === player);
  if (login) await clientOf(login).logOut();
  forgetGuest(player);
}

/** Asking for their names also renews their logins. One whom the server cannot answer for now is left for next time. */
export async function guestsBesides(player: string | undefined): Promise<Guest[]> {
  const guests: Guest[] = [];
  for (const login of others(player)) {
    const client = clientOf(login);
    try {
      const { name, guest } = await client.me();
      if (guest) guests.push({ name, login: client.login ?? login });
      else await revokeGuestLogin(login.player_id);
    } catch {
      if (!client.login) forgetGuest(login.player_id);
    }
  }
  return guests;
}
