#!/bin/sh
# Runs as root at every boot of a cloud machine, and powers the machine off once it is of no use.
# It needs no network, no role and no Python. Tiltyard fills in the three values.
process="@PROCESS@"     # a pattern for the command line of the process that must be running
setup_seconds=@SETUP@   # until that process first appears
grace_seconds=@GRACE@   # for which it may be missing after that

if [ "$1" != watch ]; then
    cp "$0" /run/tiltyard-watchdog
    setsid sh /run/tiltyard-watchdog watch </dev/null >/dev/null 2>&1 &
    exit
fi

# Counted in steps, since the clock may jump.
left=$setup_seconds
while sleep 5; do
    left=$((left - 5))
    if grep -qsa -- "$process" /proc/[0-9]*/cmdline; then
        left=$grace_seconds
    elif [ $left -le 0 ]; then
        poweroff
    fi
done
