// What the packages for macOS and Windows are told, which only those systems can act on.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository } from "../support/programs.mjs";

const read = (...path) => readFileSync(join(repository, ...path), "utf8");
const { productName, bundle } = JSON.parse(read("packaging", "bundle.json"));
const plist = (path) => {
  const script =
    "import json, plistlib, sys; print(json.dumps(plistlib.load(sys.stdin.buffer, fmt=plistlib.FMT_XML)))";
  return JSON.parse(execFileSync("python3", ["-c", script], { input: read(path) }));
};

test("the app's name is neither Hermes Agent's app's nor the data folder's", () => {
  assert.doesNotMatch(productName, /^hermes([ -]desktop)?$/i);
});

test("macOS may ask about each thing that a server wants, in all three languages", () => {
  const reasons = Object.keys(plist(bundle.macOS.infoPlist));
  const entitlements = plist(bundle.macOS.entitlements);
  for (const [entitlement, reason] of [
    ["automation.apple-events", "NSAppleEventsUsageDescription"],
    ["personal-information.calendars", "NSCalendarsFullAccessUsageDescription"],
    ["personal-information.calendars", "NSRemindersFullAccessUsageDescription"],
    ["personal-information.addressbook", "NSContactsUsageDescription"],
    ["device.audio-input", "NSMicrophoneUsageDescription"],
  ]) {
    assert.equal(entitlements[`com.apple.security.${entitlement}`], true, entitlement);
    assert.ok(reasons.includes(reason), reason);
  }
  for (const language of ["ja", "zh-Hans"]) {
    const strings = read(bundle.macOS.files[`Resources/${language}.lproj`], "InfoPlist.strings");
    assert.deepEqual(strings.match(/^\w+(?= = "[^"]+";$)/gm), reasons);
  }
});
