import { HexshardError } from "@hexshard/sdk";
import { expect, test, vi } from "vitest";
import { Lifetime } from "./lifetime.ts";

function fail(): never {
  throw new Error("broken");
}

test("what a callback throws or rejects with is reported, and after the end it is not called", async () => {
  const report = vi.fn();
  const lifetime = new Lifetime(report);
  const callbacks = [lifetime.guard(fail), lifetime.guard(async () => fail())];
  for (const callback of callbacks) callback();
  await vi.waitFor(() => expect(report).toHaveBeenCalledTimes(2));
  lifetime.end();
  callbacks[0]();
  expect(report).toHaveBeenCalledTimes(2);
});

test("a refused request is no fault of the module's", async () => {
  const report = vi.fn();
  const refused = Promise.reject(new HexshardError({ code: "refused", message: "Too poor" }));
  new Lifetime(report).guard(() => refused)();
  await expect(refused).rejects.toThrow();
  expect(report).not.toHaveBeenCalled();
});

test("each clean-up runs once, the latest first, whether another fails and however late it comes", () => {
  const [report, done] = [vi.fn(), [] as string[]];
  const lifetime = new Lifetime(report);
  lifetime.defer(() => done.push("first"));
  lifetime.defer(() => done.push("early"))();
  lifetime.defer(fail);
  lifetime.defer(() => done.push("last"));
  lifetime.end();
  lifetime.defer(() => done.push("late"));
  expect(done).toEqual(["early", "last", "first", "late"]);
  expect(report).toHaveBeenCalledOnce();
});
