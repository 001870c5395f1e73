import { expect, test } from "vitest";
import { Arrangement, type Stock } from "./arrangement.ts";

/** Each letter is an item, and a dot an empty slot. */
function follow(hotbar: Arrangement, had: string, { spent = "", essential = "", held = "" } = {}): string {
  const stock: Stock = { had: [...had], spent: new Set(spent), essential: [...essential], held };
  hotbar.follow(stock);
  return hotbar.keys.map((key) => key ?? ".").join("");
}

test("new items fill the gaps, and one that was taken off stays off until it is new again", () => {
  const hotbar = new Arrangement(null);
  expect(follow(hotbar, "abc")).toBe("abc.........");
  hotbar.remove("b");
  expect(follow(hotbar, "abcd")).toBe("adc.........");
  follow(hotbar, "acd", { spent: "b" });
  expect(follow(hotbar, "abcd")).toBe("adcb........");
});

test("a stack that has run out keeps its slot until no other is free, and always while it is in hand", () => {
  const hotbar = new Arrangement(null);
  follow(hotbar, "abcdefghijk");
  expect(follow(hotbar, "cdefghijkx", { spent: "ab" })).toBe("abcdefghijkx");
  expect(follow(hotbar, "cdefghijkxyz", { spent: "ab", held: "b" })).toBe("ybcdefghijkx");
});

test("the slot of an item that is gone for good is free at once", () => {
  const hotbar = new Arrangement(null);
  follow(hotbar, "abc");
  expect(follow(hotbar, "acd")).toBe("adc.........");
});

test("essential items get a slot where there are too few", () => {
  expect(follow(new Arrangement(null), "abcdefghijklmnop", { essential: "op" })).toBe("abcdefghijop");
});

test("putting swaps two slots, or replaces what lay there, and is kept for the next visit", () => {
  const hotbar = new Arrangement(null);
  follow(hotbar, "abcd");
  hotbar.remove("d");
  hotbar.put("a", 2);
  hotbar.put("d", 1);
  expect(follow(new Arrangement(JSON.parse(JSON.stringify(hotbar))), "abcd")).toBe("cda.........");
});

test.each([3, { slots: "ab", seen: 1 }, { slots: ["a", "a", 5] }])(
  "stored nonsense is ignored: %j",
  (stored) => {
    expect(follow(new Arrangement(stored), "ab")).toBe("ab..........");
  },
);
