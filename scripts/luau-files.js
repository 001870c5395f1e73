import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

/** The Luau files under the working directory that git does not ignore, committed or not. */
export function luauFiles() {
  const options = ["-z", "--cached", "--others", "--exclude-standard"];
  const listed = execFileSync("git", ["ls-files", ...options, "*.luau"]);
  return String(listed).split("\0").filter(existsSync);
}
