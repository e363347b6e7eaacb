#!/bin/bash
# The first process of a machine, in namespaces of its own. machines.py has prepared its disk.
# Usage: boot.sh FOLDER LAYERS PROGRAMS WHEELS NAME PRIVATE_ADDRESS PUBLIC_ADDRESS SHARED
set -e
folder=$1 layers=$2 programs=$3 wheels=$4 name=$5 private=$6 public=$7 shared=$8
echo "waiting for the network" && read -r

hostname "$name"
ip link set lo up
ip address add "$private/16" dev eth0
ip address add "$public/24" dev eth0
ip link set eth0 up

mount -t overlay none -o "lowerdir=$layers,upperdir=$folder/disk,workdir=$folder/work" "$folder/root"
cd "$folder/root"
mount -t overlay none -o "lowerdir=$programs/usr:/usr" usr
mount --bind -o ro "$wheels" wheels
[ -z "$shared" ] || { mkdir -p shared && mount --bind "$shared" shared; }
mount -t proc none proc
mount -t sysfs -o ro none sys
mount -t tmpfs -o mode=755 none run
mount -t tmpfs -o mode=755 none dev
mkdir run/sshd dev/pts dev/shm
cp -a /dev/{null,zero,random,urandom,tty,fd,stdin,stdout,stderr} dev
mount -t devpts -o newinstance,ptmxmode=666,gid=5 none dev/pts
ln -s pts/ptmx dev/ptmx
mount -t tmpfs none dev/shm
pivot_root . old
umount --lazy /old

trap exit TERM
[ -f /etc/ssh/key ] || ssh-keygen -q -t ed25519 -N "" -f /etc/ssh/key
for hook in /etc/boothooks/*; do
    [ ! -x "$hook" ] || "$hook"
done
/usr/sbin/sshd -D -E /var/log/sshd.log &
echo booted
wait
