#!/bin/sh
# RKE runs each part of Kubernetes as a Docker container.
set -eu
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes docker.io
systemctl enable --now docker
