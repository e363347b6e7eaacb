# A cluster of your own machines. docs/own-machines.md goes through it.
# By hand: name your machines below, or let `tiltyard cluster init ssh USER@HOST...` do it.
cluster_name: tiltyard

provider:
  type: ssh
  python: "3.12" # a machine that lacks it downloads it, into its home folder
  # The first is the head. `cores: N` lends only so many cores of a machine.
  machines:
    - { host: CHANGE-ME }

# Run on each machine before its Ray starts, as your user there.
setup_commands: []
