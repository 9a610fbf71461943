#!/bin/sh
echo "booted as ${USER}"
