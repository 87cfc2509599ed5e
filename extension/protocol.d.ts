// Generated from host/src/messaging by `SKIPLINE_UPDATE_TYPES=1 cargo test --lib typescript`.

export type Protocol = 1;

/** A request as it is sent. */
export type RequestMessage = { id: RequestId, protocol?: Protocol } & Request;

export type Done<T extends keyof Outcomes = keyof Outcomes> = { type: "done" } & Outcomes[T];

export type ErrorReply = { type: "error" } & Failure;

/** A reply as it arrives. The id is null if the request's could not be read. */
export type Reply = { id: RequestId | null } & (PartialReply | Done | ErrorReply);

/**
 * Find a track's segments and lay out its captions.
 */
export type Analyze = {
/**
 * Required, unless `file_name` is given.
 */
video_id?: Name,
/**
 * A downloaded file's name, to take the id from.
 */
file_name?: Name,
/**
 * A caption file's text.
 */
track: string,
/**
 * `track` is the file's bytes in base64, in any text encoding.
 */
base64?: boolean,
/**
 * Tells this track's captions from those of the video's other tracks, for `lookup`.
 */
track_label?: Name,
/**
 * False for a track that is only displayed.
 */
segments?: boolean,
/**
 * False for a track that is only searched for segments.
 */
captions?: boolean,
/**
 * The track's BCP 47 tag.
 */
language?: string, width?: Width, sensitivity?: Sensitivity,
/**
 * `auto`, `builtin` or the name of an installed detector.
 */
model?: string,
/**
 * `auto`, `builtin` or the name of an installed line breaker.
 */
line_model?: string,
/**
 * Write nothing to disk.
 */
private?: boolean,
/**
 * Where the viewer is: this part is done first.
 */
playhead?: Seconds,
/**
 * False for a hidden tab, which waits for the visible ones.
 */
visible?: boolean, title?: string, channel?: string,
/**
 * The length of the video as published.
 */
duration?: Seconds,
/**
 * The length of a downloaded file, to notice that it was already cut.
 */
media_duration?: Seconds, };

/**
 * One line of the library.
 */
export type CachedVideo = { video_id: string, title: string | null, channel: string | null, duration: number,
/**
 * Seconds that are skipped by default, with the viewer's corrections.
 */
skippable: number,
/**
 * When it was last used, in seconds since 1970.
 */
used: number, };

/**
 * End an `analyze` or `pull` with the error `cancelled`.
 */
export type Cancel = { target: RequestId, };

export type Caption = { start: number, end: number, lines: Array<string>,
/**
 * For each word, its place in the lines joined by `\n`, in code points, and when it is said.
 */
word_starts: Array<[number, number]>, };

export type Category = "sponsor" | "selfpromo";

/**
 * Erase every video from the cache.
 */
export type Clear = {
/**
 * Erase all the viewer's corrections too.
 */
corrections?: boolean, };

/**
 * Remember a correction, and get the corrected segments.
 */
export type Correct = { video_id: Name, correction: Correction,
/**
 * The segments that the viewer sees, to be corrected in place of the cached ones.
 */
segments?: Array<Segment>, sensitivity?: Sensitivity, private?: boolean, };

export type Corrected = {
/**
 * False for a private request.
 */
stored: boolean, };

export type Correction = { "kind": "move", from: Span, to: Span, category: Category, } | { "kind": "reject", span: Span, } | { "kind": "add", span: Span, category: Category, } | { "kind": "reset" };

/**
 * The probability of advertising over time: `values[i]` is the highest from `i * step` to `(i + 1) * step`.
 */
export type Curve = { step: number, values: Array<number>, };

export type DeviceKind = "gpu" | "cpu";

export type ErrorCode = "bad_json" | "bad_request" | "unknown_type" | "unsupported_protocol" | "too_large" | "bad_track" | "not_cached" | "busy" | "cancelled" | "model" | "download" | "storage" | "internal";

/**
 * The fields of `error`.
 */
export type Failure = { code: ErrorCode,
/**
 * A sentence for the viewer.
 */
message: string, };

/**
 * Erase one video from the cache.
 */
export type Forget = { video_id: Name,
/**
 * Erase the viewer's corrections of it too.
 */
corrections?: boolean, };

export type Forgotten = { forgotten: number, };

export type Hello = { version: string, protocol: number,
/**
 * What the detector last ran on. Null before it has run, since `hello` touches no GPU.
 */
device: DeviceKind | null, adapter: string | null, models: Array<ModelInfo>, };

/**
 * How the captions that follow were made.
 */
export type Layout = {
/**
 * The track is human-made and every cue fits as it is, so the site's own display will do.
 */
fits: boolean, width: number, line_model: string, language: string | null, track_label: string | null, };

/**
 * List cached videos, the most recently used first.
 */
export type List = { offset?: number, limit?: number, private?: boolean, };

export type Listed = {
/**
 * All cached videos, listed or not.
 */
total: number, bytes: number, };

/**
 * Answer from the cache alone. The fields mean what they do in `Analyze`.
 */
export type Lookup = { video_id?: Name, file_name?: Name,
/**
 * Without it, the captions are those stored last.
 */
track_label?: Name, segments?: boolean, captions?: boolean, width?: Width, sensitivity?: Sensitivity, private?: boolean, media_duration?: Seconds, };

export type ModelInfo = {
/**
 * What `model` or `line_model` takes. Each role has a `builtin`.
 */
name: string, role: ModelRole, description: string, licence: string,
/**
 * The size of the download: 0 for a built-in model.
 */
bytes: number, installed: boolean, };

export type ModelName = { model: string, };

export type ModelRole = "detector" | "line_breaker";

export type Models = { models: Array<ModelInfo>, };

/**
 * Any text of 1 to 2048 bytes.
 */
export type Name = string;

/**
 * The fields of `done`, by the type of the request.
 */
export type Outcomes = { hello: Hello, analyze: Summary, lookup: Summary, playhead: Targeted, cancel: Targeted, correct: Corrected, list: Listed, forget: Forgotten, clear: Forgotten, pull: Models, remove: Models, };

/**
 * A reply that more will follow.
 */
export type PartialReply = { "type": "segments", segments: Array<Segment>, } | { "type": "layout" } & Layout | { "type": "captions", captions: Array<Caption>, } | { "type": "curve" } & Curve | { "type": "videos", videos: Array<CachedVideo>, } | { "type": "progress", received: number, total: number, };

/**
 * The viewer moved, or showed or hid the tab.
 */
export type Playhead = {
/**
 * The `analyze` request that this is about.
 */
target: RequestId, playhead?: Seconds, visible?: boolean, };

export type Reason = { code: ReasonCode,
/**
 * A sentence for the viewer.
 */
message: string, };

export type ReasonCode = "too_short" | "not_english" | "already_cut";

/**
 * A request, less its `id`.
 */
export type Request = { "type": "hello" } | { "type": "analyze" } & Analyze | { "type": "lookup" } & Lookup | { "type": "playhead" } & Playhead | { "type": "cancel" } & Cancel | { "type": "correct" } & Correct | { "type": "list" } & List | { "type": "forget" } & Forget | { "type": "clear" } & Clear | { "type": "pull" } & ModelName | { "type": "remove" } & ModelName;

/**
 * A whole number of the extension's choosing, which every reply repeats.
 */
export type RequestId = number;

/**
 * A time or a length, not negative.
 */
export type Seconds = number;

export type Segment = { category: Category, start: number, end: number,
/**
 * The mean probability that its words are advertising.
 */
score: number,
/**
 * Sure enough to be jumped or cut without asking.
 */
confident: boolean,
/**
 * Its first words.
 */
opening: string, };

/**
 * From 0 (rather hear a second of advertising) to 1 (rather lose a second of content). The default is 0.5.
 */
export type Sensitivity = number;

export type Span = { start: number, end: number, };

/**
 * How an `analyze` or `lookup` went.
 */
export type Summary = { video_id: string, title: string | null, channel: string | null,
/**
 * The video's length if it was ever given, else the end of its last word.
 */
duration: number,
/**
 * The detector that ran. With `reason` also null, segments were not asked for or are not stored.
 */
model: string | null, device: DeviceKind | null, adapter: string | null,
/**
 * Why there are no segments.
 */
reason: Reason | null,
/**
 * No model ran for this answer.
 */
cached: boolean,
/**
 * Made by another version of Skipline or of the model: use it, and `analyze` when the track is at hand.
 */
stale: boolean,
/**
 * The viewer has corrected this video's segments.
 */
corrected: boolean,
/**
 * Sentences on what did not go as asked.
 */
notes: Array<string>, };

export type Targeted = {
/**
 * False if the target had already ended.
 */
running: boolean, };

/**
 * Columns in a line, from 10 to 200.
 */
export type Width = number;
