// Tiny videos, made by ffmpeg when first asked for and kept in the temporary folder.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const VIDEO_SECONDS = 160;

const picture = (rate) => [
  "-f",
  "lavfi",
  "-i",
  `gradients=s=160x90:r=${rate}:c0=#27405c:c1=#c79a70:seed=3:speed=0.002`,
];
// Browsers pause a hidden video that has no sound track.
const sound = ["-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono", "-c:a", "libopus", "-b:a", "6k"];

const RECIPES = {
  video: [...picture(5), ...sound, "-t", VIDEO_SECONDS],
  ad: [...picture(5), ...sound, "-t", 30],
  cut: [...picture(5), ...sound, "-t", VIDEO_SECONDS - 40],
  tenHours: [...picture(0.2), "-t", 36000],
};

export function mediaFile(name) {
  const recipe = [
    ...RECIPES[name],
    "-threads",
    1,
    "-pix_fmt",
    "yuv420p",
    "-c:v",
    "libvpx",
    "-deadline",
    "realtime",
    "-g",
    10,
    "-b:v",
    "20k",
  ].map(String);
  const path = join(tmpdir(), `skipline-${createHash("sha256").update(recipe.join()).digest("hex").slice(0, 16)}.webm`);
  if (!existsSync(path)) {
    const unfinished = `${path}.${process.pid}`;
    execFileSync("ffmpeg", ["-v", "error", "-y", "-filter_threads", "1", ...recipe, "-f", "webm", unfinished]);
    renameSync(unfinished, path);
  }
  return path;
}
