#!/bin/bash
# Plays the demo on a virtual screen with real mouse and key events, and checks the game's answers in
# its window title. Needs Xvfb and xdotool; a screenshot also needs xwd and netpbm.
#
#   drive.sh PROGRAM SIZE [SCREENSHOT.png]
set -euo pipefail
program=$1 size=$2 screenshot=${3:-}

scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT

mkfifo "$scratch/display"
Xvfb -displayfd 3 -screen 0 1120x700x24 -nolisten tcp -noreset 3>"$scratch/display" 2>"$scratch/log" &
read -r display <"$scratch/display" || { cat "$scratch/log" >&2; exit 1; }
export DISPLAY=:$display

"$program" --size "$size" &
game=$!
window=$(timeout 30 xdotool search --sync --onlyvisible --name 'sgl battle')
xdotool windowmove "$window" 0 0 windowfocus "$window"

title() { xdotool getwindowname "$window"; }
tick() { title | sed -E 's/.*tick ([0-9]+).*/\1/'; }

# Waits until a command succeeds.
await() {
    local what=$1 deadline=$((SECONDS + 30))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || { echo "FAILED: $what ($(title))" >&2; exit 1; }
        sleep 0.05
    done
    echo "ok: $what ($(title))"
}
shows() { [[ $(title) =~ $1 ]]; }
reached() { shows tick && (($(tick) >= $1)); }
before() { (($(tick) < $1)); }

# The window reads the mouse once a frame, so a gesture has to last a few frames.
drag() { xdotool mousemove "$1" "$2" mousedown 1 sleep 0.3 mousemove "$3" "$4" sleep 0.3 mouseup 1 sleep 0.3; }
right_click() { xdotool mousemove "$1" "$2" mousedown 3 sleep 0.3 mouseup 3; }

await "it runs" reached 10
xdotool key space
await "space pauses" shows paused
paused_at=$(tick)

# Each gesture is repeated until it is seen, in case a slow frame missed it.
selects() { drag "$1" "$2" "$3" "$4" && shows "$5"; }
sends() { right_click "$1" "$2" && shows ', [1-9][0-9]* marching'; }
row=290
picks() { row=$((row + 10)) && selects 240 $row 240 $row ', 1 selected'; }
await "a click picks one unit" picks
await "a drag selects" selects 20 30 700 230 ', [1-9][0-9]+ selected'
await "a click on empty ground deselects" selects 770 690 770 690 ', 0 selected'
await "a drag selects again" selects 700 230 20 30 ', [1-9][0-9]+ selected'
await "a right click gives orders" sends 130 150
await "no tick passes in a pause" shows "paused at tick $paused_at,"

xdotool key s
await "S forces Scan" shows 'Scan forced$'
xdotool key s
await "S again lets sgl plan" shows 'marching$'

xdotool key space
await "space resumes" reached $((paused_at + 65))
xdotool key space
await "space pauses again" shows paused
if [[ $screenshot ]]; then
    xwd -silent -id "$window" | xwdtopnm -quiet | pnmtopng -compression 9 >"$screenshot"
fi

latest=$(tick)
xdotool key r
await "R rewinds" before "$latest"
xdotool key --repeat 20 r
await "rewinding to the start undoes the orders" shows 'paused at tick 1, .* 0 marching'

xdotool key Escape
wait "$game"
echo "ok: escape quits"
