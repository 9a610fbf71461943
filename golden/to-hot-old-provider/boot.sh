#!/bin/sh
echo "${address} $${HOME}" > /etc/public-address
