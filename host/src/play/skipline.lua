-- Skipline for mpv: jumps over sponsor reads and shows Skipline's captions, for files on this machine.
-- It goes into mpv's scripts folder. Its options go into script-opts/skipline.conf.

local utils = require("mp.utils")

local options = {
    program = "skipline",
    captions = true,
    -- Skips the segment that is playing, or else goes back into the last one that was skipped.
    key = "Alt+k",
    -- The most seconds that the start of playback waits for a first analysis.
    wait = 3,
}
require("mp.options").read_options(options, "skipline")

-- `skipline play` brings its own copy of this script, and the viewer's settings for it.
local settings = os.getenv("SKIPLINE_PLAY")
if settings and mp.get_script_name() ~= "skipline_play" then
    return
end

local NOTICE_SECONDS = 4
-- A seek that lands this near the start of a read, as a loop's does, was not aimed into it.
local EDGE_SECONDS = 0.5

-- What is known of the file that is playing.
local file = {}

local function tell(text)
    mp.msg.info(text)
    mp.osd_message("Skipline: " .. text, NOTICE_SECONDS)
end

local function stretch_at(time)
    for _, stretch in ipairs(file.plan.stretches) do
        if stretch.from <= time and time < stretch.to then
            return stretch
        end
    end
end

local function jump(stretch)
    file.jumped = stretch
    mp.commandv("seek", stretch.to, "absolute+exact")
    tell(("%s skipped, %.0f s. %s goes back."):format(stretch.label, stretch.to - stretch.from, options.key))
end

-- Acts once on entering a stretch. One that the viewer seeks into is played.
local function follow(time, is_by_hand)
    if not (time and file.plan and file.has_started) or file.is_seeking then
        return
    end
    local stretch, previous = stretch_at(time), file.inside
    file.inside = stretch
    if not stretch or stretch == previous then
        return
    end
    if stretch.jump and not (is_by_hand and time > stretch.from + EDGE_SECONDS) then
        jump(stretch)
    else
        tell(("%s. %s skips it."):format(stretch.label, options.key))
    end
end

local function toggle()
    if file.inside then
        jump(file.inside)
    elseif file.jumped then
        file.inside, file.is_seeking = file.jumped, true
        -- A seek can land a frame early, from where the read would be entered and jumped again.
        mp.commandv("seek", file.jumped.from + EDGE_SECONDS / 2, "absolute+exact")
    end
end

-- Subtitles that are turned off, or in another language that the viewer asked for, stay as they are.
local function should_select(language)
    local selected = mp.get_property("current-tracks/sub/lang")
    local has_asked = #mp.get_property_native("slang", {}) > 0
    local is_other = selected and language and selected:sub(1, 2):lower() ~= language:sub(1, 2)
    return file.wants_subtitles and not (has_asked and is_other)
end

local function apply()
    local plan = file.plan
    if not (plan and file.is_loaded) then
        return
    end
    if plan.subtitles and options.captions then
        local flag = should_select(plan.language) and "select" or "auto"
        local command = { "sub-add", "memory://" .. plan.subtitles, flag, "Skipline", plan.language or "" }
        -- Not waited for: a jump may be due at once.
        mp.command_native_async(command, function() end)
    end
    if plan.message then
        tell(plan.message)
    end
    follow(mp.get_property_number("time-pos"), false)
end

local function plan_from(result)
    local plan = result and result.status == 0 and utils.parse_json(result.stdout)
    local complaint = result and result.stderr and result.stderr:match("([^\n]+)%s*$")
    local why = complaint and complaint:gsub("^skipline: ", "") or options.program .. " could not be run."
    return plan or { stretches = {}, message = why }
end

local function ask(path, on_answer)
    local args = { options.program, "play", "--plan=" .. path }
    local length = mp.get_property_number("duration")
    if length and length > 0 then
        table.insert(args, "--length=" .. length)
    end
    for _, setting in ipairs(settings and utils.parse_json(settings) or { "--quiet" }) do
        table.insert(args, setting)
    end
    local command = { name = "subprocess", args = args, capture_stdout = true, capture_stderr = true }
    mp.command_native_async(command, function(_, result)
        on_answer(plan_from(result))
    end)
end

-- Playback is held for the answer, or a read that opens the video would be heard.
mp.add_hook("on_preloaded", 50, function(hook)
    local path = mp.get_property("path")
    local on_disk = utils.file_info(path)
    if not (on_disk and on_disk.is_file) then
        return
    end
    local asked_for, is_held = file, true
    local function release()
        if is_held then
            is_held = false
            hook:cont()
        end
    end
    hook:defer()
    mp.add_timeout(options.wait, release)
    file.wants_subtitles = mp.get_property("options/sid") ~= "no"
    ask(path, function(plan)
        if file == asked_for then
            file.plan = plan
            apply()
        end
        release()
    end)
end)

mp.register_event("file-loaded", function()
    file.is_loaded = true
    apply()
end)
mp.register_event("end-file", function()
    file = {}
end)
mp.register_event("seek", function()
    file.is_seeking = true
end)
mp.register_event("playback-restart", function()
    local is_by_hand = file.has_started and file.is_seeking
    file.has_started, file.is_seeking = true, false
    follow(mp.get_property_number("time-pos"), is_by_hand)
end)
-- The time that came with the event: one read now could be that of a seek whose event is still on its way.
mp.observe_property("time-pos", "number", function(_, time)
    follow(time, false)
end)
mp.add_key_binding(options.key, "skipline-toggle", toggle)
