-- Prints what a viewer of mpv would see and hear. With `--script-opts=watcher-then=COMMAND`, it runs that command
-- once, when playback has gone on for a moment after the first jump.

local command, last, landed = mp.get_opt("watcher-then"), nil, nil

mp.observe_property("time-pos", "number", function(_, time)
    if not time then
        return
    end
    local seen = { time = time, text = mp.get_property("sub-text", "") }
    io.stdout:write("\nseen " .. require("mp.utils").format_json(seen) .. "\n")
    io.stdout:flush()
    if landed and command and time > landed + 0.3 then
        mp.command(command)
        command = nil
    elseif last and time > last + 20 then
        landed = time
    end
    last = time
end)
