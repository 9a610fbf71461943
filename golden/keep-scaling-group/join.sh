#!/bin/sh
echo "${USER} joins with TOKEN" > /run/joined
